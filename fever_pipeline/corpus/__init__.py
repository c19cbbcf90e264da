"""Pages, and the local index that stores and searches them."""
