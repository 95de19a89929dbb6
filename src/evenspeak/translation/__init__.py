"""Measure and reduce gender bias in translation from English to Spanish."""
