"""Rules on a code from the door's copy, with the same access code as the server."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from shared.access.credentials import code_digests, matching
from shared.access.entries import Entry, Resolution
from shared.access.guesses import Guess
from shared.access.rules import AccessContext, denied
from shared.access.steps import ShownCode, Situation, resolve_code
from shared.messages.node import CodeShown
from shared.messages.offline import DoorCopy
from shared.reasons import Reason

_NEEDS_THE_SERVER = {
    Reason.FACE_NEEDED: "This door needs the face too, and faces are never decided offline",
    Reason.GUARD_NEEDED: "This door needs a guard's approval",
}


def resolve_offline(
    copy: DoorCopy,
    code: CodeShown,
    entries: Sequence[Entry],
    guesses: Sequence[Guess],
    lockdown: bool,
    now: float,
) -> Resolution:
    """`lockdown` is what the node knows of one from elsewhere than the copy."""

    def context_of(person: int) -> AccessContext | None:
        if (found := copy.people.get(person)) is None:
            return None
        return AccessContext(
            status=found.status,
            door=copy.policy,
            rules=[rule for rule in copy.rules if rule.group.id in found.groups],
            holidays=frozenset(copy.holidays),
            lockdown=lockdown or copy.lockdown,
            moment=datetime.fromtimestamp(now, ZoneInfo(copy.zone)),
        )

    digests = code_digests(copy.salts.get(code.kind, b""), code.kind, code.value)
    wanted = set(digests)
    found = [one for one in copy.credentials if one.digest in wanted and one.kind == code.kind]
    shown = ShownCode(code.kind, min(digests), matching(found, digests), code.reader_name)
    resolution = resolve_code(Situation(copy.door, now, entries, context_of), shown, guesses)
    if need := _NEEDS_THE_SERVER.get(resolution.ruling.reason):
        return resolution._replace(ruling=denied(Reason.OFFLINE_REFUSED, need))
    return resolution
