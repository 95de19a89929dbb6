"""One reader for every format of dialogue, which can also write a file back."""
