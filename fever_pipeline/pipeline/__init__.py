"""The three stages built from their names and run in a row, here or on Ray."""
