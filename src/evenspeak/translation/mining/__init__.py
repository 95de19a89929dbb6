"""Mine a gender-balanced parallel corpus from biographies, after GeBioToolkit."""
