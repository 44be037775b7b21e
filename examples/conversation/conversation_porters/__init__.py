"""The porters of a chat backend's stored sessions."""
