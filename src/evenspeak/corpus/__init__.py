"""Reading dialogues, flattening them, and making variants and splits."""
