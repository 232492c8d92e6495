"""The errors that users are meant to see."""


class Refusal(Exception):
    """Something cannot be done. The message is one line that names the cause and, if it can, the fix."""


class NotFound(Refusal):
    """The thing that was asked for does not exist, or no longer does. Pages and the API answer 404."""
