"""Tells commands the port of the running dashboard, which `--port` can make differ from the settings."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from shared.exclusive import is_running
from shared.home import Home, write_private

_FILE = ".dashboard.port"


@contextmanager
def telling_port(home: Home, port: int) -> Iterator[None]:
    file = home.path / _FILE
    file.unlink(missing_ok=True)
    with suppress(OSError):  # the dashboard must also start on a full disk
        write_private(file, str(port).encode())
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def running_port(home: Home) -> int | None:
    file = home.path / _FILE
    return int(file.read_text()) if file.exists() and is_running(home, "dashboard") else None
