"""PDF files, whose layout has to be inferred."""
