"""Stage 1: from a claim to the pages that may settle it."""
