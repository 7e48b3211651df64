"""What the web source is made of."""
