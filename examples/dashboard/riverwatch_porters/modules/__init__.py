"""Each module keeps its settings and its view as JSON strings, versioned apart from the session."""
