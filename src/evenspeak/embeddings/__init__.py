"""Find gender bias in word representations, and remove it (the `embeddings` extra)."""
