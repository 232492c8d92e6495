"""A camera's source as users type it: its kind, its check, and its password kept out of sight."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from shared.errors import Refusal

SCHEMES = ("rtsp", "rtsps", "http", "https")
HIDDEN = "***"

# Up to the last @, since people type passwords with @, / and # in them.
_LOGIN = re.compile(r"(?<=//)([^:/@]*:)?.*@|^([^:/@]*:)(?!//).*@", re.DOTALL)
# Many cameras take the login in the query or the path.
_PARAMETER = re.compile(r"((?:pass\w*|pwd?|pas|psw|token|secret|key|auth\w*|[?&]p)=)[^&]*", re.IGNORECASE)


def is_url(source: str) -> bool:
    return "://" in source


def is_live(source: str) -> bool:
    """A camera, as against a recording."""
    return is_url(source) or source.isdecimal() or source.startswith(("/dev/video", "/dev/v4l/"))


def hide_password(source: str) -> str:
    """The source as it may be shown or logged."""
    if not is_url(source) and source.startswith("/"):
        return source
    return _LOGIN.sub(lambda found: f"{found[1] or found[2] or ''}{HIDDEN}@", hide_secrets(source), count=1)


def hide_secrets(text: str) -> str:
    """Hides the values of parameters such as password= and token=."""
    # An @ is kept, as it may end a login whose password has such a word in it.
    return _PARAMETER.sub(lambda found: found[1] + HIDDEN + "@" * ("@" in found[0]), text)


def checked_source(typed: str, before: str = "", remote: bool = False) -> str:
    """The source to store. A form may send back the hidden form of the one `before`, which keeps it."""
    source = typed.strip()
    if source == hide_password(before):
        return before
    if not source.isprintable() or len(source) > 2000:
        raise Refusal("the source is too long or has control characters")
    if is_url(source):
        return _checked_url(source)
    if source.isdecimal() and len(source) > 3:
        raise Refusal("a webcam's number is small: the first is 0")
    if not source or is_live(source) or remote:
        return source
    path = Path(source).expanduser()
    if not path.exists():
        raise Refusal(
            f"there is no file or folder {hide_password(source)}: "
            "a source is a webcam number, an rtsp:// or http:// URL, a video file or an image folder"
        )
    return str(path.resolve())


def _checked_url(source: str) -> str:
    scheme, _, rest = source.partition("://")
    if scheme.lower() not in SCHEMES:
        raise Refusal(f"a camera's URL starts with one of: {', '.join(f'{one}://' for one in SCHEMES)}")
    if HIDDEN in source:
        raise Refusal(f"type the camera's password in place of {HIDDEN}")
    try:
        url = urlsplit(source)
        usable = url.hostname and url.port != 0 and "@" not in url.path + url.query + url.fragment
    except ValueError:
        usable = False
    if not usable:
        raise Refusal(
            "the URL needs the form rtsp://USER:PASSWORD@HOST:PORT/PATH; "
            "in a password write # as %23, / as %2F, ? as %3F, @ as %40, [ as %5B and ] as %5D"
        )
    return f"{scheme.lower()}://{rest}"
