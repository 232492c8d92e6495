"""People's badges and PINs."""

import secrets
from collections.abc import Sequence
from functools import lru_cache

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec.structs import replace

from shared.access.cards import card_number
from shared.access.credentials import CodeKind, Credential, code_digest, code_digests, matching
from shared.errors import NotFound
from shared.home import Home
from shared.store.database import Store, columns_of

_NONCE_BYTES = 12


def credentials_of(store: Store, person: int | None, kind: CodeKind | None = None) -> list[Credential]:
    """Returns them in every state, oldest first."""
    sql = "SELECT * FROM credentials WHERE person = ? AND kind = coalesce(?, kind) ORDER BY id"
    return store.all(Credential, sql, [person, kind])


def active_credentials(store: Store, person: int, kind: CodeKind) -> list[Credential]:
    return [one for one in credentials_of(store, person, kind) if one.state == "active"]


def get_credential(store: Store, credential: int) -> Credential:
    if (found := store.first(Credential, "SELECT * FROM credentials WHERE id = ?", [credential])) is None:
        raise NotFound("there is no such badge or PIN")
    return found


def digests_for(home: Home, kind: CodeKind, shown: str) -> tuple[bytes, ...]:
    """Returns the digests under which a code that was shown at a door may be stored."""
    return code_digests(home.secret(kind), kind, shown)


def find_credentials(store: Store, kind: CodeKind, digests: Sequence[bytes]) -> list[Credential]:
    """Returns the credentials that a code stands for, in any state."""
    return matching(_with_digests(store, kind, digests), digests)


def badges_numbered(store: Store, typed: str) -> list[Credential]:
    """Returns every row of one card, whoever has or had it."""
    # Hashing every spelling is slow in bulk, and only badges of version 0.1.0 need it.
    if store.value("SELECT 1 FROM credentials WHERE kind = 'badge' AND number IS NULL LIMIT 1"):
        return _with_digests(store, "badge", digests_for(store.home, "badge", typed))
    return _with_digests(store, "badge", [badge_digest(store.home, typed)])


def badge_digest(home: Home, typed: str) -> bytes:
    return _recent_digest(home.secret("badge"), "badge", card_number(typed))


def pin_is_taken(store: Store, pin: Credential) -> bool:
    """Says whether someone else gets in by this PIN alone."""
    sql = (
        "SELECT 1 FROM credentials JOIN people ON people.id = person"
        " WHERE digest = ? AND kind = 'pin' AND person != ? AND declines_face"
    )
    return bool(store.value(sql, [pin.digest, pin.person]))


def write_credential(store: Store, credential: Credential, number: str | None = None) -> Credential:
    """Adds one that has no id, and changes one that has. `number` is a new badge's."""
    row = columns_of(credential, "id")
    if credential.id:
        store.update("credentials", credential.id, row)
        return credential
    if number is not None:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        row["number"] = nonce + _cipher(store.home).encrypt(nonce, number.encode(), None)
    return replace(credential, id=store.insert("credentials", row))


def card_numbers_of(store: Store, person: int) -> dict[int, str]:
    """Returns the number of each badge by its id, to send to a panel. Version 0.1.0 kept no numbers."""
    rows = store.execute("SELECT id, number FROM credentials WHERE person = ? AND number NOT NULL", [person])
    return {
        badge: _cipher(store.home).decrypt(stored[:_NONCE_BYTES], stored[_NONCE_BYTES:], None).decode()
        for badge, stored in rows
    }


# An import asks several times for the digest of each badge.
_recent_digest = lru_cache(maxsize=32)(code_digest)


def _with_digests(store: Store, kind: CodeKind, digests: Sequence[bytes]) -> list[Credential]:
    places = ", ".join("?" * len(digests))
    sql = f"SELECT * FROM credentials WHERE kind = ? AND digest IN ({places}) ORDER BY id"
    return store.all(Credential, sql, [kind, *digests])


def _cipher(home: Home) -> AESGCM:
    return AESGCM(home.secret("card number"))
