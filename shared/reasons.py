"""The words of the log: what came of an event, and why."""

from enum import StrEnum


class Result(StrEnum):
    GRANTED = "granted"  # the one result that an unlock follows
    DENIED = "denied"
    WAITING = "waiting"  # for a PIN, a badge or a guard
    RECOGNIZED = "recognized"  # would have been granted, but the door only watches
    NOTICE = "notice"  # about the door or the system, not about someone asking to enter


class Reason(StrEnum):
    # Granted
    FACE = "face recognized"
    FACE_WITHOUT_LIVENESS = "face recognized, liveness not checked"
    FACE_LIVENESS_WAIVED = "face recognized, liveness waived"
    FACE_AND_CODE = "face and PIN or badge"
    BADGE = "badge"
    PIN = "PIN"
    BADGE_AND_PIN = "badge and PIN"
    APPROVED = "approved by a guard"
    MANUAL = "unlocked by staff"
    LOCK_TEST = "lock test"

    # Waiting
    CODE_NEEDED = "PIN or badge needed"
    PIN_NEEDED = "PIN needed after the badge"
    FACE_NEEDED = "face needed after the badge"
    LIVENESS_UNKNOWN = "liveness cannot be judged"
    GUARD_NEEDED = "guard's approval needed"
    CALL = "call button"

    # Denied for what the camera saw or the screen was given
    UNKNOWN = "unknown face"
    UNKNOWN_DURING_UNLOCK = "unknown face during an unlock"
    TIE = "two people match equally"
    MARKED_AS_ANOTHER = "marked by staff as not this person"
    SUSPECTED_PHOTO = "suspected photo"
    TOO_BRIEF = "not seen for long enough"
    SLOWED = "slowed after repeated failures"
    WRONG_PIN = "wrong PIN"
    WRONG_BADGE = "wrong badge"
    TOO_MANY_GUESSES = "too many wrong PINs or badges"
    LOST_BADGE = "badge reported lost"
    WITHDRAWN = "badge or PIN no longer in use"
    REFUSED = "refused by a guard"
    MISSED = "missed call"

    # Denied by a rule or a fault
    LOCKDOWN = "lockdown"
    SUSPENDED = "suspended"
    NOT_STARTED = "before the start date"
    ENDED = "after the end date"
    NO_RULE = "no rule for this door"
    OUTSIDE_HOURS = "outside the schedule"
    HOLIDAY = "holiday"
    NOTHING_TO_SHOW = "nothing to show at this door"
    CLOCK_DOUBTED = "the time cannot be trusted"
    WATCH_ONLY = "watch only"
    LOCK_OFFLINE = "the lock's node is offline"
    REVOKED = "the camera was revoked"
    OFFLINE_REFUSED = "cut off, and cannot decide alone"
    TOO_LATE = "decided too late"
    NOT_LOGGED = "the log could not be written"

    # Notices and alarms
    HELD_UNLOCKED = "held unlocked by schedule"
    HELD_BY_STAFF = "held unlocked by staff"
    EVACUATION = "released for evacuation"
    EVACUATION_BEGAN = "evacuation began"
    EVACUATION_ENDED = "evacuation ended"
    FIRE_RELEASE = "released by another door's fire contact"
    LOCKDOWN_BEGAN = "lockdown began"
    LOCKDOWN_ENDED = "lockdown ended"
    HOLD_ENDED = "no longer held unlocked"
    EXIT_REQUEST = "exit request"
    FORCED_OPEN = "forced open"
    HELD_OPEN = "held open"
    SHUT = "shut again"
    LOCK_SILENT = "granted, but the lock did not answer"
    LOCK_STUCK = "the lock did not switch off"
    LOCK_FAULT = "lock fault"
    LOCK_WORKING = "lock working again"
    FIRE_CONTACT = "released by the fire contact"
    FIRE_CONTACT_ENDED = "fire contact back to normal"
    READER_SILENT = "reader silent"
    READER_TAMPERED = "reader tampered with"
    READER_WORKING = "reader working again"
    READER_KEYED = "reader was given its key"
    REPEATED_FAILURES = "repeated failures"
    UNLOCK_LOOP = "too many unlock calls"
    RECOGNIZER_FAULT = "faces cannot be recognized"
    RECOGNIZER_DOWN = "recognizer down"
    RECOGNIZER_BACK = "recognizer working again"
    OVERLOAD = "recognizer overloaded"
    CLOCK_JUMPED = "the clock jumped"
    CLOCK_TRUSTED = "the clock is trusted again"
    DAMAGED_FACE = "a stored face was damaged"
    LOG_ALTERED = "the log or the database failed its check"
    NIGHTLY_JOB_FAILED = "a nightly job failed"
    NODE_OFFLINE = "camera node offline"
    CAMERA_OFFLINE = "camera offline"
    CAMERA_FROZEN = "camera frozen"
    CAMERA_COVERED = "camera covered"
    CAMERA_MOVED = "camera moved or blocked"
    CAMERA_GREY = "camera shows no colour"
    CAMERA_WORKING = "camera working again"
