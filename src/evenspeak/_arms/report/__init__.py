"""The page, the summary and the tuned model's card. They are given tables."""
