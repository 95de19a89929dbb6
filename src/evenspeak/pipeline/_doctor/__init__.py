"""Whether a study can run here: `evenspeak doctor`, and the checks before each run."""
