"""The one error that users are meant to see."""


class Refusal(Exception):
    """Something cannot be done. The message is one line that names the cause and, if it can, the fix."""
