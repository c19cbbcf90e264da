"""The one checker of a text: what to check in it, and what the verdicts add up to."""
