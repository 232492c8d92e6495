"""The stored state of entries that take more than one step, and the wrong codes that the limits count."""

import time
from collections.abc import Collection, Iterable

from shared.access.entries import Entry, State
from shared.access.guesses import LONGEST_MEMORY, Guess
from shared.store.database import Store, columns_of


def unfinished_entries(store: Store) -> list[Entry]:
    """Returns them as stored, oldest first. Some may have timed out since."""
    return store.all(Entry, "SELECT * FROM entries INDEXED BY entries_open WHERE open ORDER BY id")


def open_entries(store: Store, now: float) -> list[Entry]:
    current = (entry.at(now) for entry in unfinished_entries(store))
    return [entry for entry in current if entry.state.is_open]


def entry_states(store: Store, events: Collection[int]) -> dict[int, State]:
    """Returns the present state of each entry that one of these events began."""
    sql = "SELECT * FROM entries WHERE id IN (SELECT value FROM json_each(?))"
    return {entry.id: entry.at(time.time()).state for entry in store.each(Entry, sql, [str(list(events))])}


def save_entries(store: Store, entries: Iterable[Entry]) -> None:
    for entry in entries:
        store.delete("entries", entry.id)
        store.insert("entries", {**columns_of(entry), "open": entry.state.is_open})


def guesses_at(store: Store, door: int, now: float) -> list[Guess]:
    return store.all(Guess, "SELECT * FROM guesses WHERE door = ? AND at > ?", [door, now - LONGEST_MEMORY])


def add_guess(store: Store, door: int, guess: Guess) -> None:
    store.execute("DELETE FROM guesses WHERE door = ? AND abs(at - ?) > ?", [door, guess.at, LONGEST_MEMORY])
    store.insert("guesses", {"door": door, **columns_of(guess)})


def clear_guesses(store: Store, door: int) -> int:
    return store.execute("DELETE FROM guesses WHERE door = ?", [door]).rowcount
