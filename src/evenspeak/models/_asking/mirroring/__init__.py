"""Mirroring: in half of all conversations, swap the prompt, and swap the reply back."""
