"""Encrypts backups in the age format.

A backup is encrypted to a key pair whose private half is locked by the passphrase and travels with it. So the
nightly copy needs only the public half, and the passphrase is stored nowhere.
"""

import unicodedata
from typing import IO

import msgspec
import pyrage

from shared.errors import Refusal

SHORTEST_PASSPHRASE = 12


class BackupKey(msgspec.Struct, frozen=True):
    recipient: str
    locked_identity: bytes


def new_backup_key(passphrase: str) -> BackupKey:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise Refusal(f"a passphrase has at least {SHORTEST_PASSPHRASE} characters: take several words")
    identity = pyrage.x25519.Identity.generate()
    locked = pyrage.passphrase.encrypt(f"{identity}\n".encode(), _normalized(passphrase))
    return BackupKey(str(identity.to_public()), locked)


def encrypt(source: IO[bytes], target: IO[bytes], key: BackupKey) -> None:
    try:
        pyrage.encrypt_io(source, target, [pyrage.x25519.Recipient.from_str(key.recipient)])
    except pyrage.EncryptError as error:
        raise Refusal(f"the encrypted backup could not be written: {error}") from error


def decrypt(source: IO[bytes], target: IO[bytes], locked_identity: bytes, passphrase: str) -> None:
    try:
        secret = pyrage.passphrase.decrypt(locked_identity, _normalized(passphrase))
    except pyrage.DecryptError as error:
        raise Refusal("that is not this backup's passphrase") from error
    try:
        pyrage.decrypt_io(source, target, [pyrage.x25519.Identity.from_str(secret.decode().strip())])
    except (pyrage.DecryptError, OSError) as error:
        raise Refusal(f"the backup could not be decrypted: {error}") from error


def _normalized(passphrase: str) -> str:
    """Keyboards differ in how they send an accent."""
    return unicodedata.normalize("NFC", passphrase)
