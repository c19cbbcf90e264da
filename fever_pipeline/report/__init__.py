"""Verdicts and scores for people: in the terminal, and as self-contained pages."""
