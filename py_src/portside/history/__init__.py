"""The authoring commands, and the guard that keeps a shipped history as it is."""
