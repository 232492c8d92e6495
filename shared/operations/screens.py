"""Pairs tablets as door screens, each with one door and by a code that works once."""

import secrets
import time

from msgspec.structs import replace

from shared.errors import Refusal
from shared.languages import LANGUAGES, language_code
from shared.store.database import Store, columns_of
from shared.store.integrations.screens import Screen, all_screens, unpaired_screen
from shared.store.integrations.tokens import digest_of
from shared.store.log import audit
from shared.store.names import unused_name, with_id
from shared.store.site.doors import get_door
from shared.typed_codes import new_code, plain_code

PAIRING_SECONDS = 3600


def add_screen(store: Store, door: int, name: str, actor: str, language: str = "") -> tuple[Screen, str]:
    """Returns the screen and its pairing code. With no name it is named after its door."""
    code = new_code()
    with store.write():
        door_name, others = get_door(store, door).name, all_screens(store)
        numbered = (f"{door_name[:180]} screen {number}" for number in range(1, len(others) + 2))
        name = name.strip() or next(free for free in numbered if free not in [one.name for one in others])
        screen = Screen(
            name=name, door=door, pair_by=time.time() + PAIRING_SECONDS, language=language_code(language)
        )
        screen = replace(screen, name=unused_name(screen, others, "screen"))
        row = {**columns_of(screen, "id"), "digest": digest_of(plain_code(code))}
        screen = replace(screen, id=store.insert("screens", row))
        audit.record(store, actor, "added", "screen", screen.id, f"door: {door_name}", name=screen.name)
    return screen, code


def pair_screen(store: Store, code: str) -> str:
    """Uses the code up, and returns the secret that the screen keeps as its cookie."""
    digest, secret = digest_of(plain_code(code)), secrets.token_urlsafe(32)
    # Anyone may try a code, so a wrong one must not take the write lock that doors need.
    if unpaired_screen(store, digest):
        with store.write():
            if screen := unpaired_screen(store, digest):
                store.update("screens", screen.id, {"pair_by": None, "digest": digest_of(secret)})
                audit.record(store, f"screen {screen.id}", "paired", "screen", screen.id, name=screen.name)
                return secret
    raise Refusal("that code is wrong, used or expired: ask the administrator for a new one")


def set_language(store: Store, screen: int, language: str, actor: str) -> Screen:
    with store.write():
        before = with_id(all_screens(store), screen, "screen")
        after = replace(before, language=language_code(language))
        store.update("screens", screen, {"language": after.language})
        old, new = ({"language": LANGUAGES.get(one.language, "the tablet's")} for one in (before, after))
        audit.record_change(store, actor, "screen", screen, old, new, before.name)
    return after


def revoke_screen(store: Store, screen: int, actor: str) -> None:
    with store.write():
        name = with_id(all_screens(store), screen, "screen").name
        store.delete("screens", screen)
        audit.record(store, actor, "revoked", "screen", screen, name=name)
