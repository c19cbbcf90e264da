"""Files as blocks: a module for each format."""
