"""Stage 2: from pages to the five sentences that bear most on a claim."""
