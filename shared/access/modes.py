"""What a door's mode asks a person to show, on top of the rules."""

from enum import Flag, auto

from shared.access.rules import AccessContext, DoorPolicy, PersonStatus, Ruling, access_of, denied
from shared.reasons import Reason, Result


class Proof(Flag):
    FACE = auto()
    LIVE = auto()  # the same frames gave evidence of life
    DOUBTED = auto()  # a cue speaks against life, which is worse than having no evidence
    PIN = auto()
    BADGE = auto()
    GUARD = auto()


CODE = Proof.PIN | Proof.BADGE

_ASKS_FOR_MORE = {
    Reason.CODE_NEEDED,
    Reason.LIVENESS_UNKNOWN,
    Reason.PIN_NEEDED,
    Reason.FACE_NEEDED,
    Reason.GUARD_NEEDED,
}
_MISSING = {
    Reason.CODE_NEEDED: "This door needs a PIN or badge after the face, and they have neither",
    Reason.PIN_NEEDED: "This door needs a face or PIN after the badge, and they have neither",
}


def face_proof(live: bool, doubted: bool = False) -> Proof:
    if doubted:
        return Proof.FACE | Proof.DOUBTED
    return Proof.FACE | Proof.LIVE if live else Proof.FACE


def rule_on(proof: Proof, context: AccessContext) -> Ruling:
    """Applies the rules, and then the door's mode, to all that a person has shown."""
    # A face may be erased while its entry waits for a code.
    if Proof.FACE in proof and not context.status.has_face:
        return denied(Reason.UNKNOWN)
    access = access_of(context)
    if isinstance(access, Ruling):
        return access
    reason = _reason_by_mode(proof, context.door, context.status)
    if reason is None:
        return denied(Reason.WRONG_PIN)
    if context.door.mode == "watch":
        return Ruling(Result.RECOGNIZED, Reason.WATCH_ONLY, f"{access} ({reason})")
    return Ruling(Result.WAITING if reason in _ASKS_FOR_MORE else Result.GRANTED, reason, str(access))


def rule_on_staff(door: DoorPolicy, lockdown: bool, reason: Reason) -> Ruling:
    """Rules on an unlock or a hold that staff ask for, with nobody identified."""
    if lockdown:
        return denied(Reason.LOCKDOWN)
    if door.mode == "watch":
        return denied(Reason.WATCH_ONLY, "This door never unlocks until its mode is changed")
    return Ruling(Result.GRANTED, reason)


def best_ruling(able: Proof, context: AccessContext) -> Ruling:
    """Returns the best ruling on a first step, for a person who is `able` to show these proofs.

    They are denied if the door would then ask for a second proof that they do not have.
    """
    if isinstance(access := access_of(context), Ruling):
        return access
    ways = [able & way for way in (face_proof(live=True), Proof.BADGE, Proof.PIN) if able & way]
    starts = [ruling for way in ways if (ruling := rule_on(way, context)).result is not Result.DENIED]
    if not starts:
        return denied(Reason.NOTHING_TO_SHOW, "They have no photo and no valid badge" + _pin_note(able))
    if missing := _MISSING.get(rule_on(able, context).reason):
        return denied(Reason.NOTHING_TO_SHOW, missing)
    return min(starts, key=lambda ruling: ruling.result is Result.WAITING)


def _pin_note(able: Proof) -> str:
    return ", and their PIN alone does not open this door" if Proof.PIN in able else " or PIN"


def _reason_by_mode(proof: Proof, door: DoorPolicy, status: PersonStatus) -> Reason | None:
    """Returns why the door opens, or what it still asks for.

    Returns None for a PIN that does not count alone, since one guess would try everyone's PIN at once.
    """
    if Proof.GUARD in proof:
        return Reason.APPROVED
    pin_identifies = status.declines_face and door.mode != "face-and-code"
    if not (proof & (Proof.FACE | Proof.BADGE) or (Proof.PIN in proof and pin_identifies)):
        return None
    if door.mode == "guard":
        return Reason.GUARD_NEEDED
    if Proof.FACE in proof and proof & CODE:
        return Reason.FACE_AND_CODE
    if door.mode == "face-and-code":
        return _without_face_and_code(proof, status)
    if Proof.FACE in proof:
        return _face_alone(proof, door)
    return Reason.BADGE if Proof.BADGE in proof else Reason.PIN


def _without_face_and_code(proof: Proof, status: PersonStatus) -> Reason:
    if Proof.FACE in proof:
        return Reason.CODE_NEEDED
    if status.has_face:
        return Reason.FACE_NEEDED
    return Reason.BADGE_AND_PIN if Proof.PIN in proof else Reason.PIN_NEEDED


def _face_alone(proof: Proof, door: DoorPolicy) -> Reason:
    if Proof.LIVE in proof:
        return Reason.FACE
    if not door.real_lock and Proof.DOUBTED not in proof:
        return Reason.FACE_WITHOUT_LIVENESS
    return Reason.FACE_LIVENESS_WAIVED if door.liveness_waived else Reason.LIVENESS_UNKNOWN
