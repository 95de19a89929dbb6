"""What a check shows: a few lines in the terminal, and a folder with a table and a page."""
