"""Steps that only some studies take: a sample, a swapped test set, a check of sizes."""
