"""What people ask for by other means than a face: a guard's unlock or answer, a code, the call button."""

import hmac

from msgspec.structs import replace

from recognizer.decide.guesses import LONGEST_MEMORY, may_guess
from recognizer.decide.modes import SHOWN_BEFORE, Proof, rule_on_staff
from recognizer.decide.rules import Ruling, denied
from recognizer.live.unlocker import Unlocker, draft_event, ruled
from recognizer.why import ruling_for
from shared.errors import Refusal
from shared.messages.staff import Answer, Call, EnterCode, UnlockDoor
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import events
from shared.store.log.events import Event
from shared.store.people.people import find_person, holders_of
from shared.store.site.doors import Door
from shared.store.site.lockdown import is_locked_down

_PROOF = {"pin": Proof.PIN, "badge": Proof.BADGE}
_PIN_ALONE = "No face or badge came first, and a PIN alone is only for people who decline the face"
_WRONG = {"pin": Reason.WRONG_PIN, "badge": Reason.WRONG_BADGE}


class Requests:
    def __init__(self, store: Store, unlocker: Unlocker) -> None:
        self._store, self._unlocker = store, unlocker

    def unlock(self, request: UnlockDoor, asked: float) -> Event:
        draft = replace(draft_event(request.door), actor=request.actor)
        reason = Reason.LOCK_TEST if request.test else Reason.MANUAL
        return self._unlocker.settle(draft, lambda door: ruled(draft, self._for_staff(door, reason)), asked)

    def answer(self, request: Answer, asked: float) -> Event:
        wait = events.find_event(self._store, request.event)
        if wait is None or wait.door is None:
            raise Refusal("there is no such call")
        draft = replace(draft_event(wait.door), actor=request.actor, person=wait.person)

        def decide(door: Door) -> Event:
            if wait not in events.open_waits(self._store, draft.at):
                raise Refusal("this was answered already, or has expired")
            if not request.approve:
                ruling = denied(Reason.REFUSED)
            elif wait.person is None:
                ruling = self._for_staff(door, Reason.APPROVED)
            else:
                ruling = ruling_for(self._store, wait.person, door, Proof.GUARD, draft.at)
            return ruled(replace(draft, follows=wait.id), ruling)

        return self._unlocker.settle(draft, decide, asked)

    def call(self, request: Call, asked: float) -> Event:
        draft = draft_event(request.door)
        for wait in events.open_waits(self._store, draft.at):
            if (wait.door, wait.reason) == (request.door, Reason.CALL):
                return wait
        return self._unlocker.settle(
            draft, lambda _: ruled(draft, Ruling(Result.WAITING, Reason.CALL)), asked
        )

    def code(self, request: EnterCode, asked: float) -> Event:
        draft = draft_event(request.door)
        return self._unlocker.settle(draft, lambda door: self._judge_code(request, draft, door), asked)

    def _for_staff(self, door: Door, reason: Reason) -> Ruling:
        return rule_on_staff(door, is_locked_down(self._store.home, door.id), reason)

    def _judge_code(self, code: EnterCode, draft: Event, door: Door) -> Event:
        """A code completes a face or badge shown a moment ago. Failing that, it stands on its own."""
        proof, wrong = _PROOF[code.kind], _WRONG[code.kind]
        guesses = events.events_at_door(self._store, door.id, draft.at - LONGEST_MEMORY, [wrong])
        waits = [
            wait
            for wait in events.open_waits(self._store, draft.at, events.CODE_SECONDS)
            if wait.door == door.id and proof not in SHOWN_BEFORE.get(wait.reason, proof)
        ]
        open_to_guesses = [wait for wait in waits if may_guess(guesses, wrong, wait.person, draft.at)]
        for wait in reversed(open_to_guesses):
            if self._belongs_to(code, wait.person):
                ruling = ruling_for(
                    self._store, wait.person, door, SHOWN_BEFORE[wait.reason] | proof, draft.at
                )
                return ruled(replace(draft, person=wait.person, follows=wait.id), ruling)

        may_stand_alone = may_guess(guesses, wrong, None, draft.at)
        holders = holders_of(self._store, code.kind, code.digest) if may_stand_alone else []
        if len(holders) == 1:
            ruling = ruling_for(self._store, holders[0].id, door, proof, draft.at)
            if ruling.reason is not wrong:
                return ruled(replace(draft, person=holders[0].id), ruling)
        if not open_to_guesses and not may_stand_alone:
            return ruled(replace(draft, alarm=True), denied(Reason.TOO_MANY_GUESSES))
        denial = denied(wrong, _PIN_ALONE if code.kind == "pin" and not waits else "")
        return self._count_wrong(ruled(draft, denial), open_to_guesses, may_stand_alone)

    def _count_wrong(self, denial: Event, waits: list[Event], stood_alone: bool) -> Event:
        """One row against each count that the guess was tried on."""
        rows = [replace(denial, person=wait.person, follows=wait.id) for wait in waits]
        rows += [denial] * stood_alone
        for row in rows[1:]:
            events.add_event(self._store, row)
        return rows[0]

    def _belongs_to(self, code: EnterCode, person: int | None) -> bool:
        found = find_person(self._store, person)
        stored = found and (found.pin if code.kind == "pin" else found.badge)
        return isinstance(stored, bytes) and hmac.compare_digest(stored, code.digest)
