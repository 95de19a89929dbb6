"""What the workflow needs from Python: its config, paths and job runner."""
