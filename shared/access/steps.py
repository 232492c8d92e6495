"""Rules on one step at a door: a face, a code, or a guard's answer. A server and a cut-off node share it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shared.access.credentials import CodeKind, Credential
from shared.access.entries import SHOWN, Entry, Resolution, Step, waiting_for
from shared.access.guesses import Guess, is_repeat, limit_reached, may_try
from shared.access.hints import Hint
from shared.access.modes import Proof, rule_on
from shared.access.rules import AccessContext, Ruling, denied, outside_validity
from shared.reasons import Reason, Result

_PROOF = {"pin": Proof.PIN, "badge": Proof.BADGE}
_STEP = {"pin": Step.PIN, "badge": Step.BADGE}
_WRONG = {"pin": Reason.WRONG_PIN, "badge": Reason.WRONG_BADGE}
_PIN_ALONE = "No face or badge came first, and a PIN alone is only for people who decline the face"
_CARD_BYTES = 8


@dataclass(frozen=True)
class Situation:
    """One door at one moment."""

    door: int
    now: float
    entries: Sequence[Entry]
    context_of: Callable[[int], AccessContext | None]  # None for a person who is not known

    def waiting_for(self, step: Step) -> list[Entry]:
        return waiting_for(step, self.entries, self.door, self.now)

    def rule_on(self, proof: Proof, person: int | None) -> Ruling:
        context = None if person is None else self.context_of(person)
        return rule_on(proof, context) if context else denied(Reason.UNKNOWN)


class ShownCode(NamedTuple):
    kind: CodeKind
    digest: bytes  # the same for every spelling of one card
    credentials: Sequence[Credential]  # those that it stands for, in any state
    reader: str = ""


def resolve_face(
    situation: Situation, person: int | None, face: Proof, hint: Hint | None = None
) -> Resolution:
    """A face completes a badge that the same person showed at this door. Otherwise it stands alone."""
    for entry in situation.waiting_for(Step.FACE):
        if entry.person == person:
            ruling = situation.rule_on(SHOWN[entry.state] | face, person)
            return Resolution(ruling, person, entry.after(Step.FACE))
    return Resolution(situation.rule_on(face, person), person, hint=hint)


def resolve_answer(situation: Situation, call: int, approve: bool, for_anyone: Ruling) -> Resolution | None:
    """Returns None if that entry waits for no guard. `for_anyone` rules on a caller whom nobody knows."""
    step = Step.APPROVAL if approve else Step.REFUSAL
    entry = next((entry for entry in situation.waiting_for(step) if entry.id == call), None)
    if entry is None:
        return None
    if not approve:
        ruling = denied(Reason.REFUSED)
    else:
        ruling = for_anyone if entry.person is None else situation.rule_on(Proof.GUARD, entry.person)
    return Resolution(ruling, entry.person, entry.after(step))


def resolve_code(situation: Situation, code: ShownCode, wrong: Sequence[Guess]) -> Resolution:
    """A code completes a face or badge of the same person at this door. Otherwise it stands alone.

    `wrong` are the earlier wrong guesses at this door.
    """
    step, proof = _STEP[code.kind], _PROOF[code.kind]
    waiting = situation.waiting_for(step)

    # First it is tried as the second step of each person who waits and has guesses left.
    tried = [entry for entry in waiting if may_try(_guess(situation, code, entry.person), wrong)]
    for entry in tried:
        own = [credential for credential in code.credentials if credential.person == entry.person]
        if resolution := _for_holder(situation, own, SHOWN[entry.state] | proof):
            return resolution._replace(entry=entry.after(step))
    guesses = [_guess(situation, code, entry.person) for entry in tried]

    # Then it is tried on its own, unless wrong codes have paused that.
    alone = _guess(situation, code, None)
    is_paused = not may_try(alone, wrong)
    if not is_paused:
        resolution = _for_holder(situation, _identifying(situation, code), proof)
        if resolution and resolution.ruling.reason is not Reason.WRONG_PIN:
            return resolution
        guesses.append(alone)

    new = tuple(guess for guess in guesses if not is_repeat(guess, wrong))
    all_blocked, keeps_guessing = waiting and not tried, new and limit_reached(alone, wrong)
    if all_blocked or (not waiting and (is_paused or keeps_guessing)):
        return Resolution(denied(Reason.TOO_MANY_GUESSES), alarm=True, guesses=new)
    denial = denied(_WRONG[code.kind], _PIN_ALONE if code.kind == "pin" and not waiting else "")
    # With several people waiting, nobody can say which of them gave the wrong code.
    if len(tried) == 1:
        return Resolution(denial, tried[0].person, tried[0], guesses=new)
    return Resolution(denial, guesses=new)


def _guess(situation: Situation, code: ShownCode, person: int | None) -> Guess:
    if code.kind == "pin":
        return Guess(at=situation.now, kind="pin", person=person)
    card = code.digest[:_CARD_BYTES]
    return Guess(at=situation.now, kind="badge", person=person, reader=code.reader, card=card)


def _identifying(situation: Situation, code: ShownCode) -> list[Credential]:
    """PINs need not differ, except among people who decline the face. So only theirs name a person."""
    return [
        credential
        for credential in code.credentials
        if code.kind == "badge"
        or ((context := situation.context_of(credential.person)) and context.status.declines_face)
    ]


def _for_holder(situation: Situation, credentials: Sequence[Credential], proof: Proof) -> Resolution | None:
    """Rules on the one person who holds these credentials. Returns None for nobody, or for several."""
    rulings = [
        (credential, _unusable(credential, context) or rule_on(proof, context), context)
        for credential in credentials
        if (context := situation.context_of(credential.person))
    ]
    valid = [one for one in rulings if one[0].is_valid_at(one[2].moment)]
    if not rulings or len({credential.person for credential, _, _ in valid}) > 1:
        return None
    credential, ruling, _ = (valid or rulings)[-1]
    return Resolution(ruling, credential.person, alarm=ruling.reason is Reason.LOST_BADGE)


def _unusable(credential: Credential, context: AccessContext) -> Ruling | None:
    what = "This PIN" if credential.kind == "pin" else "This badge"
    if credential.state == "active":
        return outside_validity(what, credential.starts, credential.ends, context)
    if credential.state == "lost" and credential.kind == "badge":
        return Ruling(Result.DENIED, Reason.LOST_BADGE, "Its owner reported it lost")
    return denied(Reason.WITHDRAWN, f"{what} is marked as {credential.state}")
