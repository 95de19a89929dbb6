"""Ask any chat model: text in, text out, with each reply kept."""
