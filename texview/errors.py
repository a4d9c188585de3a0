"""The error for mistakes that a user can fix."""


class TexviewError(ValueError):
    """Bad input. The message is one line that names the cause, and is shown without a traceback."""
