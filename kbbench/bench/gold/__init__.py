"""Gold sets: reading, checking, labelling and exchanging them."""
