"""`self_cda`: a model writes texts, and learns to give their people either gender alike."""
