"""`fever serve`: a JSON API and a web app over a single pipeline."""
