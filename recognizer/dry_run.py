"""Says what a door would decide on a visit. Nothing is logged and no lock is driven."""

import time
from typing import TypedDict

from msgspec.structs import replace

from recognizer.visit.visit import Conclusion
from shared.access.modes import face_proof
from shared.access.rules import Ruling, denied
from shared.operations.rulings import situation_at
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.people.people import names_of
from shared.store.site.doors import Door


class Decision(TypedDict):
    granted: bool
    person: str | None
    candidate: str | None
    score: float | None
    omega: float
    reason: str
    frames: int
    seconds: float  # since the face appeared
    alarm: bool
    liveness: str | None  # "live", "picture", "doubt" or "unjudged"
    cues: dict[str, str]
    hint: str | None


def ruling_on(store: Store, door: Door, conclusion: Conclusion) -> Ruling:
    """A face whose liveness was not checked is ruled on as if the door had waived that."""
    if conclusion.refusal:
        return denied(conclusion.refusal)
    door = door if conclusion.liveness else replace(door, liveness_waived=True)
    proof = face_proof(conclusion.live, conclusion.doubted)
    return situation_at(store, door, time.time()).rule_on(proof, conclusion.best.match.candidate)


def decision_of(
    store: Store, conclusion: Conclusion, ruling: Ruling, frames: int, seconds: float
) -> Decision:
    match, liveness = conclusion.best.match, conclusion.liveness
    name = names_of(store, [match.candidate]).get(match.candidate)
    is_photo = conclusion.refusal is Reason.SUSPECTED_PHOTO
    judged = liveness if is_photo or conclusion.refusal is None else None
    return Decision(
        granted=ruling.result is Result.GRANTED,
        person=None if conclusion.refusal else name,
        candidate=name,
        score=match.score,
        omega=match.omega,
        reason=str(ruling.reason),
        frames=frames,
        seconds=round(seconds, 2),
        alarm=is_photo and match.accepted,
        liveness="picture" if is_photo else judged.outcome if judged else None,
        cues=judged.cues if judged else {},
        hint=conclusion.hint and str(conclusion.hint),
    )


def no_decision(omega: float, reason: str) -> Decision:
    return Decision(
        granted=False,
        person=None,
        candidate=None,
        score=None,
        omega=omega,
        reason=reason,
        frames=0,
        seconds=0.0,
        alarm=False,
        liveness=None,
        cues={},
        hint=None,
    )
