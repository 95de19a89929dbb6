"""Searching for replies."""
