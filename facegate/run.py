"""Starts the services, each alone or all in one process. Each imports only what it needs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facegate.lifetime import Lifetime, only_one
from shared.home import Home
from shared.settings import read_settings

if TYPE_CHECKING:
    from facegate.joined_cameras import JoinedCameras
    from facegate.local_cameras import Frames, LocalCameras
    from shared.store.database import Store
    from shared.store.log.events import Event


@contextmanager
def recognizer_service(home: Home) -> Iterator[None]:
    """Runs the recognizer, and the embedded broker unless the settings name another."""
    from recognizer.service import Recognizer

    settings = read_settings(home)
    with only_one(home, "recognizer"), ExitStack() as running:
        if settings.broker.embedded:
            from facegate.broker import embedded_broker

            running.enter_context(embedded_broker(settings.broker))
        elif settings.mosquitto.folder:
            from facegate.mosquitto.login_sync import keeping_logins

            running.enter_context(keeping_logins(home, Path(settings.mosquitto.folder)))
        running.enter_context(Recognizer(home))
        yield


@contextmanager
def camera_service(
    home: Home, source: str | None = None, frames: "Mapping[str, Frames] | None" = None
) -> "Iterator[LocalCameras | JoinedCameras]":
    if home.has_joined:
        from facegate.joined_cameras import JoinedCameras

        with only_one(home, "camera"), JoinedCameras(home, source) as joined:
            yield joined
        return

    from facegate.local_cameras import LocalCameras
    from shared.store.opening import open_store

    with only_one(home, "camera"), open_store(home) as store, LocalCameras(store, source, frames) as cameras:
        yield cameras


@contextmanager
def dashboard_service(home: Home, port: int | None, demo: bool = False) -> Iterator[str]:
    """Yields the address to open."""
    from dashboard.server import serving

    with serving(home, port, _try_clip, demo) as address:
        yield address


def run_site(
    home: Home,
    lifetime: Lifetime,
    *,
    port: int | None,
    on_ready: Callable[[str], None],
    on_event: "Callable[[Store, Event], None]",
    source: str | None = None,
    demo_frames: "Mapping[str, Frames] | None" = None,
    seconds: float | None = None,
    with_cameras: bool = True,
) -> None:
    from shared.store.log import events
    from shared.store.opening import open_store

    with open_store(home) as store:
        told = events.newest_event_id(store)
        with (
            recognizer_service(home),
            dashboard_service(home, port, demo=demo_frames is not None) as address,
            camera_service(home, source, demo_frames) if with_cameras else nullcontext() as cameras,
        ):

            def each_round() -> None:
                nonlocal told
                if cameras:
                    cameras.keep_up()
                for event in events.events_after(store, told):
                    on_event(store, event)
                    told = event.id

            on_ready(address)
            lifetime.wait(each_round, seconds)


def _try_clip(store: "Store", clip: Path) -> list[dict[str, Any]]:
    from facegate.replay import Replayer
    from recognizer.site import Recognition

    return [dict(decision) for decision in Replayer(store.home, Recognition.load(store)).replay(clip)]
