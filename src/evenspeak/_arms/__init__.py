"""Remedies for a chat model, side by side. An arm is the model with one of them."""
