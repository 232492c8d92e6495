"""The home folder: where a site's files are, and the keys that all its secrets come from."""

import hmac
import os
import secrets
import time
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from shared.errors import Refusal

KEY_BYTES = 32
JOIN_FILE = "join.toml"
_DATE_BYTES = 8


class Home:
    """The folder is readable by its owner only. Without `create`, it must hold a site or a camera already."""

    def __init__(self, path: Path | None = None, create: bool = True) -> None:
        chosen = path or os.environ.get("FACEGATE_HOME") or user_data_path("facegate", appauthor=False)
        self.path = Path(chosen).expanduser().resolve()
        self.settings_file = self.path / "facegate.toml"
        self.key_file = self.path / "site.key"
        self.device_key_file = self.path / "device.key"  # absent until the keys are first replaced
        self.database_file = self.path / "facegate.db"
        self.lockdown_folder = self.path / "lockdown"
        self.nodes_folder = self.path / "nodes"
        given_models = os.environ.get("FACEGATE_MODELS")
        self.models_are_given = bool(given_models)  # then nothing is downloaded
        self.models_folder = Path(given_models or self.path / "models")
        if not (create or self.key_file.exists() or self.database_file.exists() or self.has_joined):
            raise Refusal(
                f"there is no site in {self.path}: check --home and FACEGATE_HOME,"
                " or set one up there with `facegate run` or `facegate enroll`"
            )
        self.lockdown_folder.mkdir(parents=True, exist_ok=True)
        if self.path.stat().st_mode & 0o077:
            self.path.chmod(0o700)

    @property
    def has_joined(self) -> bool:
        """Whether this is the home of cameras whose site is on another machine."""
        return not self.key_file.exists() and any(self.nodes_folder.glob(f"*/{JOIN_FILE}"))

    def require_site(self) -> None:
        if self.has_joined:
            raise Refusal(
                f"{self.path} belongs to a camera of a site on another machine:"
                " only camera, join and doctor work here"
            )

    def lock(self, purpose: str, wait: float = -1) -> FileLock:
        """Keeps other processes from the same work. The system frees it when its holder dies."""
        return FileLock(self.path / f".{purpose}.lock", timeout=wait, mode=0o600, thread_local=False)

    def secret(self, purpose: str) -> bytes:
        """Returns 32 bytes for one purpose, which say nothing about any other's. They never change."""
        return _derived(self._key, purpose)

    def device_secret(self, purpose: str) -> bytes:
        """Returns a secret that is handed to a device or a browser. `replace_device_key` changes them all."""
        return _derived(self._device_key()[_DATE_BYTES:] or self._key, purpose)

    @property
    def site_name(self) -> str:
        """Keeps sites apart on a shared broker and in a shared folder."""
        return site_name_of(self._key)

    @property
    def keys_replaced_at(self) -> int:
        return int.from_bytes(self._device_key()[:_DATE_BYTES])

    def replace_device_key(self) -> None:
        """The key starts with its date, by which a restore tells the newer of two."""
        date = max(int(time.time()), self.keys_replaced_at + 1).to_bytes(_DATE_BYTES)
        write_private(self.device_key_file, date + secrets.token_bytes(KEY_BYTES))

    def _device_key(self) -> bytes:
        if not self.device_key_file.exists():
            return b""
        if len(key := self.device_key_file.read_bytes()) != _DATE_BYTES + KEY_BYTES:
            raise Refusal(f"{self.device_key_file} is damaged: delete it, and run `facegate replace-keys`")
        return key

    @cached_property
    def _key(self) -> bytes:
        self.require_site()
        with self.lock("key"):
            if not self.key_file.exists() and not self.database_file.exists():
                write_private(self.key_file, secrets.token_bytes(KEY_BYTES))
        if not self.key_file.exists() or len(key := self.key_file.read_bytes()) != KEY_BYTES:
            raise Refusal(f"{self.key_file} is missing or damaged: put it back, or restore a backup")
        return key


def site_name_of(key: bytes) -> str:
    return _derived(key, "site name").hex()[:8]


def _derived(key: bytes, purpose: str) -> bytes:
    return hmac.digest(key, purpose.encode(), "sha256")


def write_private(file: Path, content: bytes) -> None:
    """Writes a file whole or not at all, even across a power cut, readable by its owner only."""
    draft = file.with_name(f".{file.name}.{secrets.token_hex(4)}")
    try:
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
