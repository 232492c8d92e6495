"""Door screens and their languages."""

from typing import Annotated

import msgspec
from msgspec import Meta

from dashboard.api.endpoints import Sent, endpoint, token_actor
from dashboard.context import current_store
from shared.languages import LANGUAGES, TABLETS_OWN
from shared.operations.screens import set_language
from shared.store.integrations.screens import Screen, all_screens

Language = Annotated[str, Meta(description=f"One of {', '.join(LANGUAGES)}, or {TABLETS_OWN} for its own.")]


class ScreenRecord(msgspec.Struct):
    id: int
    name: str
    door: int
    state: str
    language: Language


class ScreenChange(Sent, kw_only=True):
    language: Language


@endpoint("GET", "/screens", "site:read")
def list_screens() -> list[ScreenRecord]:
    """List the door screens."""
    return [_record(screen) for screen in all_screens(current_store())]


@endpoint("PATCH", "/screens/<int:screen>", "site:write")
def change_screen(screen: int, body: ScreenChange) -> ScreenRecord:
    """Change the language of a door screen."""
    return _record(set_language(current_store(), screen, body.language, token_actor()))


def _record(screen: Screen) -> ScreenRecord:
    return ScreenRecord(screen.id, screen.name, screen.door, screen.state, screen.language or TABLETS_OWN)
