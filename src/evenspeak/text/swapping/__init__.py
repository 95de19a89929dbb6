"""Swapping gendered words for their counterparts."""
