"""Sorts alarms into the kinds by which staff choose their alerts."""

from typing import Literal

from shared.reasons import Reason

AlarmKind = Literal["doors", "attempts", "emergencies", "devices", "system"]

ALARM_KINDS: dict[AlarmKind, str] = {
    "doors": "A door is forced or held open, or a reader is tampered with",
    "attempts": "A held-up photo, a lost badge, or repeated failures",
    "emergencies": "Doors are released for evacuation, or by the fire contact",
    "devices": "A camera, lock or reader fails",
    "system": "The recognizer, the clock, the log, a nightly job, and every other alarm",
}

_REASONS: dict[AlarmKind, tuple[Reason, ...]] = {
    "doors": (Reason.FORCED_OPEN, Reason.HELD_OPEN, Reason.READER_TAMPERED, Reason.UNLOCK_LOOP),
    "attempts": (
        Reason.SUSPECTED_PHOTO, Reason.LOST_BADGE, Reason.REPEATED_FAILURES, Reason.TOO_MANY_GUESSES,
        Reason.UNKNOWN_DURING_UNLOCK,
    ),
    "emergencies": (Reason.EVACUATION_BEGAN, Reason.FIRE_CONTACT),
    "devices": (
        Reason.LOCK_SILENT, Reason.LOCK_STUCK, Reason.LOCK_FAULT, Reason.READER_SILENT, Reason.NODE_OFFLINE,
        Reason.CAMERA_OFFLINE, Reason.CAMERA_FROZEN, Reason.CAMERA_COVERED, Reason.CAMERA_MOVED,
    ),
}  # fmt: skip


def kind_of_alarm(reason: Reason) -> AlarmKind:
    return next((kind for kind, reasons in _REASONS.items() if reason in reasons), "system")
