"""The one exception that callers need to catch."""


class FeverError(Exception):
    """A fault that the user can mend. Its message names the cause and the fix, on one line."""
