"""Encrypts backups in the age format.

A backup is encrypted to a key pair whose private half is locked by the passphrase and travels with it. So the
nightly copy needs only the public half, and the passphrase is stored nowhere.
"""

import base64
import secrets
import unicodedata
from typing import IO

import msgspec
import pyrage
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from shared.errors import Refusal

SHORTEST_PASSPHRASE = 12
_SALT_BYTES = 16


class BackupKey(msgspec.Struct, frozen=True):
    recipient: str
    locked_identity: bytes


def new_backup_key(passphrase: str) -> BackupKey:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise Refusal(f"a passphrase has at least {SHORTEST_PASSPHRASE} characters: take several words")
    identity = pyrage.x25519.Identity.generate()
    salt = secrets.token_bytes(_SALT_BYTES)
    locked = salt + _cipher(passphrase, salt).encrypt(str(identity).encode())
    return BackupKey(str(identity.to_public()), locked)


def encrypt(source: IO[bytes], target: IO[bytes], key: BackupKey) -> None:
    try:
        pyrage.encrypt_io(source, target, [pyrage.x25519.Recipient.from_str(key.recipient)])
    except pyrage.EncryptError as error:
        raise Refusal(f"the encrypted backup could not be written: {error}") from error


def decrypt(source: IO[bytes], target: IO[bytes], locked_identity: bytes, passphrase: str) -> None:
    try:
        secret = _cipher(passphrase, locked_identity[:_SALT_BYTES]).decrypt(locked_identity[_SALT_BYTES:])
    except InvalidToken as error:
        raise Refusal("that is not this backup's passphrase") from error
    try:
        pyrage.decrypt_io(source, target, [pyrage.x25519.Identity.from_str(secret.decode())])
    except (pyrage.DecryptError, OSError) as error:
        raise Refusal(f"the backup could not be decrypted: {error}") from error


def _cipher(passphrase: str, salt: bytes) -> Fernet:
    """The cost is fixed. age's own passphrases can fail to open on a much slower or busier machine."""
    typed = unicodedata.normalize("NFC", passphrase).encode()  # keyboards differ in how they send an accent
    return Fernet(base64.urlsafe_b64encode(Scrypt(salt, length=32, n=2**17, r=8, p=1).derive(typed)))
