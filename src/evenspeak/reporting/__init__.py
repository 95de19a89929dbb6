"""Figures, tables, cards and the HTML page, drawn from tables alone."""
