"""Running a transformer: text pairs in, [CLS] vectors out."""
