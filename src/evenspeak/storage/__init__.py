"""Whole-or-nothing files and versioned parquet tables."""
