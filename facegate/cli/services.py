"""The commands that keep running."""

import tempfile
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from facegate.cli.output import current_home, emit, json_option

if TYPE_CHECKING:
    from facegate.lifetime import Lifetime
    from shared.store.database import Store
    from shared.store.log.events import Event

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="The dashboard's port; 0 picks a free one."
)
camera_option = click.option(
    "--camera",
    "source",
    metavar="SOURCE",
    help="The first camera for this run: a webcam number, RTSP or HTTP URL, video file or image folder.",
)


def _with_lifetime(service: Callable[..., None]) -> Callable[..., None]:
    """It begins before the service's imports, so that a signal never interrupts one."""

    @wraps(service)
    def command(**options: Any) -> None:
        from facegate.lifetime import Lifetime

        service(Lifetime(), **options)

    return command


@click.command()
@port_option
@click.option("--seconds", type=click.FloatRange(min=0), help="Stop after this long.")
@json_option
@_with_lifetime
def demo(lifetime: "Lifetime", port: int | None, seconds: float | None, as_json: bool) -> None:
    """See it all work, on sample faces and with a simulated lock."""
    from facegate.demo import fill_site, start_training
    from facegate.run import run_site
    from shared.home import Home
    from shared.store.opening import open_store

    with tempfile.TemporaryDirectory(prefix="facegate-demo-") as scratch:
        home = Home(Path(scratch))
        click.echo(
            "Enrolling thirty people of the ORL Database of Faces (AT&T Laboratories Cambridge).", err=True
        )
        with open_store(home) as store:
            frames = fill_site(store)

        def on_ready(address: str) -> None:
            _tell_address(as_json, address)
            start_training(home)

        run_site(
            home,
            lifetime,
            port=0 if port is None else port,
            on_ready=on_ready,
            on_event=partial(_tell_decision, as_json),
            demo_frames=frames,
            seconds=seconds,
        )


@click.command()
@camera_option
@click.option("--no-cameras", is_flag=True, help="Leave cameras, readers and locks to `facegate camera`.")
@port_option
@json_option
@_with_lifetime
def run(lifetime: "Lifetime", source: str | None, no_cameras: bool, port: int | None, as_json: bool) -> None:
    """Run the whole system, with every camera of this machine."""
    from facegate.run import run_site

    if no_cameras and source is not None:
        raise click.UsageError("give --camera to `facegate camera`, which runs the cameras then")
    on_ready, on_event = partial(_tell_address, as_json), partial(_tell_event, as_json)
    run_site(
        current_home(),
        lifetime,
        port=port,
        on_ready=on_ready,
        on_event=on_event,
        source=_checked(source),
        with_cameras=not no_cameras,
    )


@click.command()
@camera_option
@_with_lifetime
def camera(lifetime: "Lifetime", source: str | None) -> None:
    """Run this machine's camera nodes, with their locks."""
    from facegate.run import camera_service

    with camera_service(current_home(), _checked(source)) as cameras:
        click.echo("The camera nodes are running.")
        lifetime.wait(cameras.keep_up)


@click.command()
@_with_lifetime
def recognizer(lifetime: "Lifetime") -> None:
    """Run the recognizer, which decides, logs and unlocks."""
    from facegate.run import recognizer_service

    with recognizer_service(current_home()):
        click.echo("The recognizer is running.")
        lifetime.wait()


@click.command()
@port_option
@json_option
@_with_lifetime
def dashboard(lifetime: "Lifetime", port: int | None, as_json: bool) -> None:
    """Run the dashboard, with its nightly jobs and integrations."""
    from facegate.run import dashboard_service

    with dashboard_service(current_home(), port) as address:
        _tell_address(as_json, address)
        lifetime.wait()


def _checked(source: str | None) -> str | None:
    from shared.sources import checked_source

    return source and checked_source(source)


def _tell_address(as_json: bool, address: str) -> None:
    emit(as_json, {"dashboard": address}, f"Dashboard: {address}")


def _tell_decision(as_json: bool, store: "Store", event: "Event") -> None:
    from facegate.event_lines import event_line
    from shared.reasons import Result

    if event.result in (Result.GRANTED, Result.DENIED):
        emit(as_json, *event_line(store, event, with_names=True))


def _tell_event(as_json: bool, store: "Store", event: "Event") -> None:
    from facegate.event_lines import event_line

    # A service's output ends up in the system's journal, where erasure cannot reach a name.
    emit(as_json, *event_line(store, event, with_names=False))
