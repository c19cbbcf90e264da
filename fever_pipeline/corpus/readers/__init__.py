"""A reader for each kind of source that `fever index` takes."""
