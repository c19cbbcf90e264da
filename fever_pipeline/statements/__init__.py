"""A text's statements, each with its setting and its exact place."""
