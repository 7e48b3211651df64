"""Values that show themselves in a notebook and print themselves in a terminal."""
