"""Decides the requests that come with no face: a badge or PIN, a call, and a guard's unlock or answer."""

from msgspec.structs import replace

from recognizer.live.unlocker import Unlocker, draft_event
from shared.access.entries import Resolution, State
from shared.access.rules import Ruling, denied
from shared.access.steps import ShownCode, Situation, resolve_answer, resolve_code
from shared.errors import Refusal
from shared.messages.staff import Answer, Call, EnterCode, UnlockDoor
from shared.operations.card_readings import note_card
from shared.operations.rulings import ruling_for_staff
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import entries, events
from shared.store.log.events import Event
from shared.store.people.credentials import find_credentials
from shared.store.site.doors import Door


class Requests:
    def __init__(self, store: Store, unlocker: Unlocker) -> None:
        self._store, self._unlocker = store, unlocker

    def unlock(self, request: UnlockDoor, asked: float) -> Event:
        draft = replace(draft_event(request.door), actor=request.actor)
        reason = Reason.LOCK_TEST if request.test else Reason.MANUAL
        return self._unlocker.settle(
            draft, lambda door, _: Resolution(ruling_for_staff(self._store, door, reason)), asked
        )

    def answer(self, request: Answer, asked: float) -> Event:
        call = events.find_event(self._store, request.event)
        if call is None or call.door is None:
            raise Refusal("there is no such call")

        def resolve(door: Door, situation: Situation) -> Resolution:
            for_anyone = ruling_for_staff(self._store, door, Reason.APPROVED)
            if resolution := resolve_answer(situation, request.event, request.approve, for_anyone):
                return resolution
            raise Refusal("this was answered already, or has expired")

        return self._unlocker.settle(replace(draft_event(call.door), actor=request.actor), resolve, asked)

    def call(self, request: Call, asked: float) -> Event:
        """A second press joins the call that is open, so that the guard has one card for it."""
        draft = draft_event(request.door)
        for entry in entries.open_entries(self._store, draft.at):
            if (entry.door, entry.state) == (request.door, State.CALLING):
                return replace(draft, id=entry.id, result=Result.WAITING, reason=Reason.CALL)
        return self._unlocker.settle(draft, lambda *_: Resolution(Ruling(Result.WAITING, Reason.CALL)), asked)

    def code(self, request: EnterCode, asked: float, node: str | None = None) -> Event:
        """Decides a badge or PIN. `node` is the one whose reader read it."""

        def resolve(door: Door, situation: Situation) -> Resolution:
            credentials = find_credentials(self._store, request.kind, request.digests)
            # While staff enrol a card at this door, a card that nobody holds is read rather than guessed.
            is_free = request.card and all(one.state == "returned" for one in credentials)
            if is_free and note_card(self._store, door.id, request.card, situation.now):
                return Resolution(
                    denied(Reason.WRONG_BADGE, "Staff had asked for a new card to be shown here")
                )
            code = ShownCode(request.kind, min(request.digests), credentials, request.reader)
            return resolve_code(situation, code, entries.guesses_at(self._store, door.id, situation.now))

        draft = replace(draft_event(request.door), node=node, actor=request.actor)
        return self._unlocker.settle(draft, resolve, asked)
