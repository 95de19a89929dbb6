"""Models that run in this process: folders, Hugging Face names and our checkpoints."""
