"""Cameras: their sources, which faces count, and the join files of those on other machines."""

import re
import shlex
from pathlib import Path
from typing import Any

import click

from facegate.cli.options import given, with_options
from facegate.cli.output import COMMAND_LINE, current_store, emit_table, json_option
from shared.errors import Refusal
from shared.home import write_private
from shared.joining import broker_for_nodes, is_join_file, join_file_name, node_login
from shared.operations import cameras as operations
from shared.operations.edits import Edit
from shared.settings import is_loopback, read_settings
from shared.sources import hide_password
from shared.store.database import Store
from shared.store.names import pick
from shared.store.site.doors import Node, all_doors, all_nodes, pick_door


def _read_region(_context: click.Context, _option: click.Parameter, typed: str | None) -> Any:
    if typed is None:
        return None
    try:
        left, top, right, bottom = map(float, re.split(r"[,;\s]+", typed.strip()))
    except ValueError:
        raise click.BadParameter("give four fractions, such as 0.25,0,0.75,1") from None
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise click.BadParameter("each is from 0 to 1, with left less than right and top less than bottom")
    return left, top, right, bottom


_camera_options = with_options(
    click.option("--source", help="A webcam number, RTSP or HTTP URL, video file or image folder."),
    click.option("--rotation", type=click.Choice([0, 90, 180, 270]), help="Clockwise, to make it upright."),
    click.option("--smallest-face", type=int, metavar="PIXELS", help="Smaller faces are ignored."),
    click.option(
        "--region",
        callback=_read_region,
        metavar="LEFT,TOP,RIGHT,BOTTOM",
        help="Only faces in this part of the upright picture count; 0,0,1,1 is all of it.",
    ),
)


def find_camera(store: Store, name: str) -> Node:
    return pick(all_nodes(store), name, "camera")


@click.group()
def cameras() -> None:
    """The cameras at the doors."""


@cameras.command("list")
@json_option
def list_cameras(as_json: bool) -> None:
    """List the cameras, with their passwords hidden."""
    store = current_store()
    rows = [
        {
            "id": node.id,
            "name": node.name,
            "door": door.name,
            "source": hide_password(node.camera.source),
            "rotation": node.camera.rotation,
            "smallest_face": node.camera.smallest_face,
            "region": node.camera.region,
            "owns_lock": door.lock_node == node.id,
            "remote": node.remote,
        }
        for door in all_doors(store)
        for node in all_nodes(store, door.id)
    ]
    emit_table(as_json, rows)


@cameras.command("add")
@click.argument("name")
@click.option("--door", required=True, help="The door that it watches.")
@click.option("--remote", is_flag=True, help="It runs on another machine: write its join file.")
@_camera_options
def add_camera(name: str, door: str, remote: bool, **options: Any) -> None:
    """Add a camera to a door."""
    store = current_store()
    watched = pick_door(store, door)
    added = operations.add_camera(
        store, watched.id, given({"name": name, "remote": remote} | options), COMMAND_LINE
    )
    click.echo(f'Added "{added.name}".')
    if remote and watched.lock_node:
        command = shlex.join(["facegate", "door", "set", watched.name, "--lock-camera", added.name])
        click.echo(f"Another camera owns the lock. If it is wired to this one's machine, run\n  {command}")
    if remote:
        _hand_out_join_file(store, added, None)


@cameras.command("set")
@click.argument("name", metavar="CAMERA")
@click.option("--name", "new_name", help="A new name.")
@click.option("--remote/--local", default=None, help="Whether it runs on another machine.")
@_camera_options
def set_camera(name: str, new_name: str | None, remote: bool | None, **options: Any) -> None:
    """Change a camera. The change applies at once."""
    store, changes = current_store(), given({"name": new_name, "remote": remote} | options)
    if not changes:
        raise Refusal("name something to change: see `facegate cameras set --help`")
    saved = operations.change_camera(store, find_camera(store, name).id, Edit(changes), COMMAND_LINE)
    click.echo(f'Changed "{saved.name}".')


@cameras.command("accept-view")
@click.argument("name", metavar="CAMERA")
def accept_view(name: str) -> None:
    """Make a moved camera learn its scene again. First check that it shows the real doorway."""
    store = current_store()
    node = operations.accept_view(store, find_camera(store, name).id, COMMAND_LINE)
    click.echo(f'"{node.name}" learns its view as soon as it runs and the doorway is empty.')


@cameras.command("remove")
@click.argument("name", metavar="CAMERA")
def remove_camera(name: str) -> None:
    """Remove a camera. Its key stops working at once."""
    store = current_store()
    node = find_camera(store, name)
    lost = operations.lost_with_camera(store, node)
    operations.revoke_node(store, node.id, COMMAND_LINE)
    click.echo(f'Removed "{node.name}".')
    if lost:
        click.echo(f"{lost} See `facegate cameras add` and `facegate door set --lock-camera`.")


@click.command("join-file")
@click.argument("name", metavar="CAMERA")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def join_file(name: str, file: Path | None) -> None:
    """Write the join file of a camera on another machine."""
    store = current_store()
    _hand_out_join_file(store, find_camera(store, name), file)


def _hand_out_join_file(store: Store, node: Node, file: Path | None) -> None:
    file = file or Path(join_file_name(node.id))
    try:
        if file.exists() and not is_join_file(file):
            raise Refusal(f"{file} exists and is not a join file: choose another name")
        write_private(file, operations.make_join_file(store, node.id, COMMAND_LINE))
    except OSError as error:
        raise Refusal(
            f"cannot write {file} ({error.strerror}): name a place with `facegate join-file {node.id} FILE`"
        ) from error
    click.echo(f"Wrote {file}. It holds the camera's key: move it to that machine, and there run")
    click.echo(f"  facegate join {shlex.quote(file.name)}\n  facegate camera")
    broker = broker_for_nodes(store.home)
    if broker.username and not read_settings(store.home).mosquitto.folder:
        click.echo(f"Your broker needs the login {node_login(node.id)}: see `facegate logins`.")
    if is_loopback(broker.host):
        click.echo(f"No other machine reaches the broker as {broker.host}: join with --host NAME.")
