"""Measure and steer gender skew in generated dialogue."""
