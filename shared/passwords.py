"""Hashes and checks the passwords of staff."""

import secrets
import unicodedata
from functools import cache

import argon2

from shared.errors import Refusal

LENGTHS = range(10, 201)

_hasher = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hash_password(password: str) -> str:
    if len(password) not in LENGTHS:
        raise Refusal(f"a password has {LENGTHS[0]} to {LENGTHS[-1]} characters")
    return _hasher.hash(unicodedata.normalize("NFKC", password))


def is_password(hashed: str, password: str) -> bool:
    """With no hash it takes just as long, so that the time does not show which accounts exist."""
    try:
        return _hasher.verify(hashed or _nobodys_hash(), unicodedata.normalize("NFKC", password))
    except argon2.exceptions.VerificationError:
        return False


@cache
def _nobodys_hash() -> str:
    return _hasher.hash(secrets.token_bytes())
