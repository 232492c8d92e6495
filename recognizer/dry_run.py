"""What the door would make of a photo or a clip's faces. Nothing is logged and no lock is driven."""

import time
from pathlib import Path
from typing import BinaryIO, TypedDict

from msgspec.structs import replace

from recognizer.describe.photo import PhotoReader
from recognizer.match.match import Match
from recognizer.match.matcher import Matcher
from recognizer.visit.visit import Conclusion
from shared.access.modes import face_proof
from shared.access.rules import denied
from shared.errors import Refusal
from shared.operations.rulings import situation_at
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.people.people import names_of
from shared.store.site.doors import Door


class Identification(TypedDict):
    match: str | None
    candidate: str | None
    score: float | None
    omega: float
    reason: str


class Decision(TypedDict):
    granted: bool
    person: str | None
    candidate: str | None
    score: float | None
    omega: float
    reason: str
    frames: int


def match_photo(reader: PhotoReader, matcher: Matcher, photo: Path | BinaryIO) -> Match | Refusal:
    """For the photo's main face."""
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
        reason = Reason.FACE if found.accepted else Reason.TIE if found.tie else Reason.UNKNOWN
    match = name if found.accepted else None
    return Identification(
        match=match, candidate=name, score=found.score, omega=found.omega, reason=str(reason)
    )


def decision_of(
    store: Store, door: Door, conclusion: Conclusion, frames: int, check_liveness: bool
) -> Decision:
    match = conclusion.best.match
    if conclusion.refusal:
        ruling = denied(conclusion.refusal)
    else:
        door = door if check_liveness else replace(door, liveness_waived=True)
        ruling = situation_at(store, door, time.time()).rule_on(
            face_proof(conclusion.live, conclusion.doubted), match.candidate
        )
    name = names_of(store, [match.candidate]).get(match.candidate)
    return Decision(
        granted=ruling.result is Result.GRANTED,
        person=None if conclusion.refusal else name,
        candidate=name,
        score=match.score,
        omega=match.omega,
        reason=str(ruling.reason),
        frames=frames,
    )


def no_decision(omega: float, reason: str) -> Decision:
    return Decision(
        granted=False, person=None, candidate=None, score=None, omega=omega, reason=reason, frames=0
    )
