"""The one exception that reaches users as a message instead of a traceback."""


class InputError(ValueError):
    """A fault that the user can mend. The message names the file, place, cause and remedy."""
