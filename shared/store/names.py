"""Names as people type them: kept as given, compared without regard to case, spacing or Unicode form."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Protocol, TypeVar

from anyascii import anyascii

from shared.errors import NotFound, Refusal

LONGEST_NAME = 200

# Pasted text often has these. The two joiners stay, because Persian and Hindi spell with them.
_UNSEEN = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and signs that are drawn as nothing
_ACCENTED_LATIN = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Named(Protocol):
    @property
    def id(self) -> int | str: ...

    @property
    def name(self) -> str: ...


Thing = TypeVar("Thing", bound=Named)


def clean_name(typed: str) -> str:
    name = " ".join(_UNSEEN.sub("", unicodedata.normalize("NFC", typed)).split())
    if all(unicodedata.category(letter) in ("Cf", "Mn", "Zs") or letter in _BLANKS for letter in name):
        raise Refusal("a name is needed")
    if len(name) > LONGEST_NAME:
        raise Refusal(f"a name can have at most {LONGEST_NAME} characters")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise Refusal(f"the name {name!a} has control characters or is not UTF-8 text")
    return name


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", _UNSEEN.sub("", name)).casefold().replace("’", "'").split())


def unaccented(name: str) -> str:
    """Returns the name as it is searched and sorted: "Łucja Núñez" becomes "lucja nunez"."""
    plain = _ACCENTED_LATIN.sub(lambda letter: anyascii(letter[0]).lower(), folded(name))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", plain)))


def pick(things: Iterable[Thing], typed: str, kind: str) -> Thing:
    """Returns the item with this name, or else with this id."""
    things = list(things)
    found = [thing for thing in things if folded(thing.name) == folded(typed)]
    found += [thing for thing in things if str(thing.id) == typed]
    if not found:
        choices = ", ".join(f'"{thing.name}"' for thing in things[:12]) or "none yet"
        raise Refusal(f'there is no {kind} "{typed}" (there are: {choices})')
    return found[0]


def with_id(things: Iterable[Thing], number: int | str, kind: str) -> Thing:
    for thing in things:
        if thing.id == number:
            return thing
    raise NotFound(f"there is no such {kind}")


def unused_name(thing: Named, others: Iterable[Named], kind: str) -> str:
    name = clean_name(thing.name)
    if any(folded(other.name) == folded(name) and other.id != thing.id for other in others):
        raise Refusal(f'there is already a {kind} named "{name}"')
    return name
