"""Names as people type them: kept as given, compared without regard to case, spacing or Unicode form."""

import unicodedata
from collections.abc import Iterable
from typing import Protocol, TypeVar

from shared.errors import Refusal

LONGEST_NAME = 200


class Named(Protocol):
    @property
    def id(self) -> int | str: ...

    @property
    def name(self) -> str: ...


Thing = TypeVar("Thing", bound=Named)


def clean_name(typed: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not name:
        raise Refusal("a name is needed")
    if len(name) > LONGEST_NAME:
        raise Refusal(f"a name can have at most {LONGEST_NAME} characters")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise Refusal(f"the name {name!a} has control characters or is not UTF-8 text")
    return name


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())


def pick(things: Iterable[Thing], typed: str, kind: str) -> Thing:
    """The one with this name, or else with this id."""
    things = list(things)
    found = [thing for thing in things if folded(thing.name) == folded(typed)]
    found += [thing for thing in things if str(thing.id) == typed]
    if not found:
        choices = ", ".join(f'"{thing.name}"' for thing in things[:12]) or "none yet"
        raise Refusal(f'there is no {kind} "{typed}" (there are: {choices})')
    return found[0]


def unused_name(thing: Named, others: Iterable[Named], kind: str) -> str:
    name = clean_name(thing.name)
    if any(folded(other.name) == folded(name) and other.id != thing.id for other in others):
        raise Refusal(f'there is already a {kind} named "{name}"')
    return name
