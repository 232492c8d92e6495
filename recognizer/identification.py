"""Says who is in a photo. Nothing is logged and no lock is driven."""

from pathlib import Path
from typing import BinaryIO, TypedDict

from recognizer.describe.photo import PhotoReader
from recognizer.match.match import Match
from recognizer.match.matcher import Matcher
from shared.errors import Refusal
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.people.people import names_of


class Identification(TypedDict):
    match: str | None
    candidate: str | None
    score: float | None
    omega: float
    reason: str


def match_photo(reader: PhotoReader, matcher: Matcher, photo: Path | BinaryIO) -> Match | Refusal:
    """Matches the photo's main face."""
    try:
        return matcher.match(reader.describe(reader.faces(photo)[0]))
    except Refusal as refusal:
        return refusal


def identification_of(store: Store, found: Match | Refusal, omega: float) -> Identification:
    if isinstance(found, Refusal):
        return Identification(match=None, candidate=None, score=None, omega=omega, reason=str(found))
    name = names_of(store, [found.candidate]).get(found.candidate)
    if found.candidate is None:
        reason = "nobody is enrolled"
    else:
        reason = Reason.FACE if found.accepted else found.refusal
    match = name if found.accepted else None
    return Identification(
        match=match, candidate=name, score=found.score, omega=found.omega, reason=str(reason)
    )
