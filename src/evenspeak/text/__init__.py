"""Words, lexicons, bins and swapping."""
