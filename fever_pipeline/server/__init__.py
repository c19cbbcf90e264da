"""`fever serve`: a JSON API and one page over a single pipeline."""
