"""The errors that users are meant to see."""

import errno

_CURES = {
    errno.EROFS: "Facegate must be able to write there: mount it for writing, or use another --home",
    errno.EACCES: "run Facegate as the user who owns it, or change its permissions",
    errno.ENOSPC: "free some space on its disk",
}


class Refusal(Exception):
    """Something cannot be done. The message is one line that names the cause and, if it can, the fix."""


class NotFound(Refusal):
    """The thing that was asked for does not exist, or no longer does. Pages and the API answer 404."""


def os_error_in_words(error: OSError) -> str:
    """Names the file, the cause and, where one is known, the cure."""
    if not error.strerror:
        return str(error)
    place, cure = f"cannot use {error.filename}: " if error.filename else "", _CURES.get(error.errno or 0)
    return place + error.strerror.lower() + (f"; {cure}" if cure else "")
