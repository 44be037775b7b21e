"""The schemas and porters of what the notes app stores."""
