"""Badges and PINs. Only keyed digests of them are stored."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

import msgspec

from shared.access.cards import spellings, squeezed
from shared.access.validity import has_ended, has_started

CodeKind = Literal["pin", "badge"]
CredentialState = Literal["active", "lost", "returned"]  # a badge that was replaced counts as returned


class Credential(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    person: int
    kind: CodeKind
    digest: bytes
    state: CredentialState = "active"
    starts: datetime | None = None
    ends: datetime | None = None
    label: str = ""  # tells a person's badges apart

    def is_valid_at(self, moment: datetime) -> bool:
        return (
            self.state == "active" and has_started(self.starts, moment) and not has_ended(self.ends, moment)
        )


def code_digest(salt: bytes, kind: CodeKind, code: str) -> bytes:
    """The salt is the site's, not the person's, because a code alone must find its holder."""
    # A short PIN needs a slow hash to be worth anything in a stolen backup. Badges are imported in bulk.
    return hashlib.scrypt(squeezed(code).encode(), salt=salt, n=2**14 if kind == "pin" else 2**8, r=8, p=1)


def code_digests(salt: bytes, kind: CodeKind, shown: str) -> tuple[bytes, ...]:
    """Returns the digests that a code may be stored as. Version 0.1.0 stored a badge as it was typed."""
    return tuple(code_digest(salt, kind, code) for code in (spellings(shown) if kind == "badge" else [shown]))


def matching(credentials: Iterable[Credential], digests: Sequence[bytes]) -> list[Credential]:
    """Returns the credentials that a code stands for, in any state. Several people may have one PIN.

    A badge that was returned counts only if nobody has it now. Where version 0.1.0 gave two spellings of one
    card to two people, the spelling that was shown decides. A card that is lost is lost in every spelling.
    """
    found = [credential for credential in credentials if credential.digest in digests]
    lost = [credential for credential in found if credential.state == "lost"]
    held = lost or [credential for credential in found if credential.state == "active"]
    as_shown = [credential for credential in held if credential.digest == digests[0]]
    return as_shown or held or sorted(found, key=lambda credential: credential.id)[-1:]
