"""A camera's source as users type it: its kind, its check, and its password kept out of sight."""

import re
from pathlib import Path
from urllib.parse import quote, urlsplit

from shared.errors import Refusal

USUAL_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
SCHEMES = tuple(USUAL_PORTS)
HIDDEN = "***"

# Up to the last @, since people type passwords with @, / and # in them.
_LOGIN = re.compile(r"(?<=//)([^:/@]*:)?.*@|^([^:/@]*:)(?!//).*@", re.DOTALL)
_HOST_AND_PATH = re.compile(r"([^/?]*@)?([\w.-]+|\[[\w:.%]+\])(:\d*)?[/?]")
# Many cameras take the login in the query or the path.
_PARAMETER = re.compile(r"((?:pass\w*|pwd?|pas|psw|token|secret|key|auth\w*|[?&]p)=)[^&]*", re.IGNORECASE)


def is_url(source: str) -> bool:
    return "://" in source


def is_live(source: str) -> bool:
    """Says whether the source is a camera, and not a recording."""
    return is_url(source) or source.isdecimal() or source.startswith(("/dev/video", "/dev/v4l/"))


def hide_password(source: str) -> str:
    """Returns the source as it may be shown or logged."""
    if not is_url(source) and source.startswith("/"):
        return source
    return _LOGIN.sub(lambda found: f"{found[1] or found[2] or ''}{HIDDEN}@", hide_secrets(source), count=1)


def hide_secrets(text: str) -> str:
    """Hides the values of parameters such as password= and token=."""
    # An @ is kept, as it may end a login whose password has such a word in it.
    return _PARAMETER.sub(lambda found: found[1] + HIDDEN + ("@" if "@" in found[0] else ""), text)


def checked_source(typed: str, before: str = "", remote: bool = False) -> str:
    """Returns the source to store. If a form sends back the hidden form of `before`, that is kept."""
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
    source = f"{scheme.lower()}://{_with_quoted_password(rest)}"
    try:
        url = urlsplit(source)
        usable = url.hostname and url.port != 0 and "@" not in url.path + url.query + url.fragment
    except ValueError:
        usable = False
    if not usable:
        raise Refusal(
            "the URL needs the form rtsp://USER:PASSWORD@HOST:PORT/PATH; "
            "in the password write / as %2F and ? as %3F, and after the host write @ as %40"
        )
    return source


def _with_quoted_password(rest: str) -> str:
    """Quotes the password, unless the login could also be a host and a path with an @ in it."""
    login, at, place = rest.rpartition("@")
    if not at or _HOST_AND_PATH.match(login):
        return rest
    name, colon, password = login.partition(":")
    return f"{name}{colon}{re.sub(r'[][#/? ]', lambda sign: quote(sign[0], safe=''), password)}@{place}"
