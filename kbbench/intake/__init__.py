"""Records and values from files as people really save them."""
