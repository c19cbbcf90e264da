"""Running a transformer, and the folders that hold trained weights."""
