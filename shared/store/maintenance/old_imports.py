"""Withdraws what the import of version 0.1.0 gave by mistake. It runs once, with the migrations."""

from shared.access.credentials import code_digest
from shared.consent import is_consent_note
from shared.store.database import Store
from shared.store.log import audit
from shared.store.people import credentials, samples

MIGRATION = "0013_imports"
UPGRADE = "upgrade"

_PLACEHOLDERS = ("pending", "none", "n/a", "#n/a", "tbd", "tba", "null", "unknown", "missing", "lost", "0000")


def withdraw_mistaken_access(store: Store) -> None:
    """Stops faces that were enrolled on a refusal, and badges that were made of a word."""
    imported = "SELECT id, consent FROM people WHERE staff_id IS NOT NULL AND NOT declines_face"
    for person, note in store.execute(imported).fetchall():
        if note and not is_consent_note(note) and samples.has_photos(store, person):
            store.update("people", person, {"declines_face": True})
            audit.record(store, UPGRADE, "stopped", "face", person, "Their consent note is no yes")
            _remove_shared_pin(store, person)
    for word in _PLACEHOLDERS:
        digest = code_digest(store.home.secret("badge"), "badge", word)
        returned = (
            "UPDATE credentials SET state = 'returned' WHERE kind = 'badge' AND digest = ? RETURNING person"
        )
        for person in store.column(returned, [digest]):
            audit.record(
                store, UPGRADE, "changed", "person", person, "badge: returned, as it was no card number"
            )


def _remove_shared_pin(store: Store, person: int) -> None:
    """Their PIN now has to identify them by itself. If it is another's too, it would work for neither."""
    for pin in credentials.credentials_of(store, person, "pin"):
        if credentials.pin_is_taken(store, pin):
            store.delete("credentials", pin.id)
            audit.record(store, UPGRADE, "changed", "person", person, "PIN removed")
