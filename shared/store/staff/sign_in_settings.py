"""How staff sign in: whether a one-time code is required, and the site's OpenID Connect provider."""

from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from shared.store.database import Store, storable

Text = Annotated[str, Meta(max_length=500)]
Groups = Annotated[tuple[Text, ...], Meta(max_length=100)]


class SignInSettings(msgspec.Struct, frozen=True, kw_only=True):
    require_code: bool = False
    issuer: Annotated[Text, Meta(description="The provider's address. Empty if the site has none.")] = ""
    client_id: Text = ""
    client_secret: Text = ""
    claim: Annotated[Text, Meta(description="The claim that names a user's groups.")] = "groups"
    # A user gets the last of these roles whose groups include one of theirs.
    read_only_groups: Groups = ()
    receptionist_groups: Groups = ()
    auditor_groups: Groups = ()
    guard_groups: Groups = ()
    administrator_groups: Groups = ()
    history_groups: Groups = ()

    @property
    def provider(self) -> str:
        return urlsplit(self.issuer).hostname or ""

    def groups_for(self, role: str) -> tuple[str, ...]:
        groups: tuple[str, ...] = getattr(self, groups_field(role))
        return groups


def groups_field(role: str) -> str:
    """Takes a role, or "history"."""
    return f"{role.replace('-', '_')}_groups"


def read_sign_in_settings(store: Store) -> SignInSettings:
    stored = store.value("SELECT value FROM integrations WHERE name = 'sign-in'")
    return msgspec.convert(stored or {}, SignInSettings)


def write_sign_in_settings(store: Store, settings: SignInSettings) -> None:
    store.execute("REPLACE INTO integrations VALUES ('sign-in', ?)", [storable(settings)])
