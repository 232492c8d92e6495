"""What a door's mode asks a person to show, on top of the rules."""

from enum import Flag, auto

from recognizer.decide.rules import AccessContext, Ruling, access_of, denied
from shared.reasons import Reason, Result
from shared.store.site.doors import Door


class Proof(Flag):
    FACE = auto()
    LIVE = auto()  # the same frames passed the liveness check
    PIN = auto()
    BADGE = auto()
    GUARD = auto()


CODE = Proof.PIN | Proof.BADGE

# What a waiting event has seen already, and so carries over to the person's next step.
SHOWN_BEFORE = {
    Reason.CODE_NEEDED: Proof.FACE,
    Reason.LIVENESS_UNKNOWN: Proof.FACE,
    Reason.PIN_NEEDED: Proof.BADGE,
    Reason.FACE_NEEDED: Proof.BADGE,
}
_ASKS_FOR_MORE = {*SHOWN_BEFORE, Reason.GUARD_NEEDED}


def rule_on(proof: Proof, standing: AccessContext) -> Ruling:
    # A face may be erased while its visit waits for a code.
    if Proof.FACE in proof and standing.person.declines_face:
        return denied(Reason.UNKNOWN)
    access = access_of(standing)
    if isinstance(access, Ruling):
        return access
    reason = _weigh(proof, standing.door, standing.person.declines_face)
    if reason is None:
        return denied(Reason.WRONG_PIN)
    if standing.door.mode == "watch":
        return Ruling(Result.RECOGNIZED, Reason.WATCH_ONLY, f"{access} ({reason})")
    return Ruling(Result.WAITING if reason in _ASKS_FOR_MORE else Result.GRANTED, reason, str(access))


def rule_on_staff(door: Door, lockdown: bool, reason: Reason) -> Ruling:
    """For an unlock that staff ask for, with nobody identified."""
    if lockdown:
        return denied(Reason.LOCKDOWN)
    if door.mode == "watch":
        return denied(Reason.WATCH_ONLY, "This door never unlocks until its mode is changed")
    return Ruling(Result.GRANTED, reason)


def _weigh(proof: Proof, door: Door, declines_face: bool) -> Reason | None:
    """None if the proof counts for nothing: a PIN alone would let a guess try everyone's at once."""
    if Proof.GUARD in proof:
        return Reason.APPROVED
    pin_identifies = declines_face and door.mode != "face-and-code"
    if not (proof & (Proof.FACE | Proof.BADGE) or (Proof.PIN in proof and pin_identifies)):
        return None
    if door.mode == "guard":
        return Reason.GUARD_NEEDED
    if Proof.FACE in proof and proof & CODE:
        return Reason.FACE_AND_CODE
    if door.mode == "face-and-code":
        return _half_of_two(proof, declines_face)
    if Proof.FACE in proof:
        return _face_alone(proof, door)
    return Reason.BADGE if Proof.BADGE in proof else Reason.PIN


def _half_of_two(proof: Proof, declines_face: bool) -> Reason:
    if Proof.FACE in proof:
        return Reason.CODE_NEEDED
    if not declines_face:
        return Reason.FACE_NEEDED
    return Reason.BADGE_AND_PIN if Proof.PIN in proof else Reason.PIN_NEEDED


def _face_alone(proof: Proof, door: Door) -> Reason:
    if Proof.LIVE in proof:
        return Reason.FACE
    if not door.wiring.real_lock:
        return Reason.FACE_WITHOUT_LIVENESS
    return Reason.FACE_LIVENESS_WAIVED if door.liveness_waived else Reason.LIVENESS_UNKNOWN
