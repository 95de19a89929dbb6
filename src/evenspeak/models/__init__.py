"""Loading, training and decoding."""
