"""Write a replacement the way its original was written."""


def written_like(original: str, replacement: str) -> str:
    """Give a lower-case `replacement` the letter case and apostrophes of `original`."""
    if "’" in original:
        replacement = replacement.replace("'", "’")
    if original.isupper():
        return replacement.upper()
    if original[0].isupper():
        return replacement[0].upper() + replacement[1:]
    return replacement
