"""ParlAI's models: converting, exporting, and training and decoding with ParlAI itself."""
