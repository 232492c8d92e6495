"""The home folder: where a site's files are, and the one key that all its secrets come from."""

import hmac
import os
import secrets
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from shared.errors import Refusal

KEY_BYTES = 32
JOIN_FILE = "join.toml"


class Home:
    """Made on first use, readable by its owner only."""

    def __init__(self, path: Path | None = None) -> None:
        chosen = path or os.environ.get("FACEGATE_HOME") or user_data_path("facegate", appauthor=False)
        self.path = Path(chosen).expanduser().resolve()
        self.settings_file = self.path / "facegate.toml"
        self.key_file = self.path / "site.key"
        self.database_file = self.path / "facegate.db"
        self.lockdown_folder = self.path / "lockdown"
        self.nodes_folder = self.path / "nodes"
        given_models = os.environ.get("FACEGATE_MODELS")
        self.models_are_given = bool(given_models)  # then nothing is downloaded
        self.models_folder = Path(given_models or self.path / "models")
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
        """32 bytes for one purpose, which say nothing about the secret of any other."""
        return hmac.digest(self._key, purpose.encode(), "sha256")

    @cached_property
    def _key(self) -> bytes:
        self.require_site()
        with self.lock("key"):
            if not self.key_file.exists() and not self.database_file.exists():
                write_private(self.key_file, secrets.token_bytes(KEY_BYTES))
        if not self.key_file.exists() or len(key := self.key_file.read_bytes()) != KEY_BYTES:
            raise Refusal(f"{self.key_file} is missing or damaged: put it back, or restore a backup")
        return key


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
