"""Doors: their modes, their wiring, and a test of the lock."""

from typing import Any, get_args

import click

from facegate.cli.options import given
from facegate.cli.output import (
    COMMAND_LINE,
    current_home,
    current_store,
    emit,
    emit_table,
    json_option,
    printable,
)
from facegate.stranded_relays import switch_off_stranded
from shared.errors import Refusal
from shared.messages.recognizer_client import RecognizerClient
from shared.operations import doors as operations
from shared.operations.door_copies import stale_doors, stale_in_words
from shared.operations.edits import Edit
from shared.operations.removals import removal_question, removal_report
from shared.operations.unlocking import pulse_lock, was_opened
from shared.operations.wiring_check import unused_fields
from shared.readers import Baud
from shared.relays import PRESETS
from shared.sources import HIDDEN
from shared.store.names import pick
from shared.store.site import access, doors
from shared.store.site.doors import pick_door
from shared.store.site.lockdown import is_locked_down


@click.group()
def door() -> None:
    """Doors and gates, their locks and their modes."""


@door.command("list")
@json_option
def list_doors(as_json: bool) -> None:
    """List the doors."""
    store = current_store()
    schedules: dict[int | None, str] = {one.id: one.name for one in access.all_schedules(store)}
    cameras: dict[str | None, str] = {node.id: node.name for node in doors.all_nodes(store)}
    rows = [
        {
            "id": one.id,
            "name": one.name,
            "mode": one.mode,
            "lockdown": is_locked_down(store.home, one.id),
            "liveness": "waived" if one.liveness_waived else "required",
            "unlocked_during": schedules.get(one.unlocked_during),
            "evacuation": one.evacuation,
            "offline_hours": one.offline_hours,
            "lock": one.wiring.lock,
            "lock_camera": cameras.get(one.lock_node),
        }
        for one in doors.all_doors(store)
    ]
    emit_table(as_json, rows)
    for name, copy in stale_doors(store):
        click.echo(printable(f"{name}: {stale_in_words(store, copy)}."), err=True)


@door.command("add")
@click.argument("name")
@click.option("--camera", "source", default="", metavar="SOURCE", help="The source of its first camera.")
def add_door(name: str, source: str) -> None:
    """Add a door or gate, with the camera that will own its lock."""
    store = current_store()
    added = operations.add_door(store, name, COMMAND_LINE, source)
    [node] = doors.all_nodes(store, added.id)
    click.echo(
        f'Added "{added.name}" with "{node.name}". It admits nobody until `facegate rule add` says so.'
    )


@door.command("set")
@click.argument("name", metavar="DOOR")
@click.option("--name", "new_name", help="A new name.")
@click.option("--mode", type=str.lower, metavar="MODE", help="normal, face-and-code, guard or watch.")
@click.option("--unlocked-during", metavar="SCHEDULE", help="Hold it unlocked then. `none` ends that.")
@click.option(
    "--waive-liveness/--require-liveness",
    "liveness_waived",
    default=None,
    help="Waiving lets a face alone open the lock where liveness cannot be judged. A photo may then open it.",
)
@click.option("--evacuation/--no-evacuation", default=None, help="Whether an evacuation releases it.")
@click.option(
    "--offline-hours",
    type=int,
    metavar="HOURS",
    help="For how long it decides badges and PINs while cut off; 0 for never.",
)
@click.option("--lock-camera", metavar="CAMERA", help="The camera whose machine the lock is wired to.")
def set_door(
    name: str, new_name: str | None, unlocked_during: str | None, lock_camera: str | None, **options: Any
) -> None:
    """Change a door's name, mode or schedule."""
    store = current_store()
    chosen, changes = pick_door(store, name), given({"name": new_name} | options)
    if unlocked_during is not None:
        is_never = unlocked_during.strip().lower() in ("", "none")
        schedules = access.all_schedules(store)
        changes["unlocked_during"] = None if is_never else pick(schedules, unlocked_during, "schedule").id
    if lock_camera is not None:
        changes["lock_node"] = pick(doors.all_nodes(store, chosen.id), lock_camera, "camera").id
    if not changes:
        raise Refusal("name something to change: see `facegate door set --help`")
    saved = operations.change_door(store, chosen.id, Edit(changes), COMMAND_LINE)
    warning = " Liveness is waived: a photo may open it." if saved.liveness_waived else ""
    click.echo(f'Changed "{saved.name}".{warning}')


@door.command("wire")
@click.argument("name", metavar="DOOR")
@click.option("--lock", type=click.Choice(list(PRESETS), case_sensitive=False), help="The kind of relay.")
@click.option("--address", help="The relay's pin, host, MQTT topic or serial port.")
@click.option("--channel", help="Which of the device's relays.")
@click.option("--username", help="The relay's login. Default: admin.")
@click.option(
    "--password", prompt=True, prompt_required=False, hide_input=True, help="Asks if given no value."
)
@click.option("--active-low/--active-high", default=None, help="The level that switches a GPIO relay on.")
@click.option("--on-command", help="For the kinds http and mqtt.")
@click.option("--off-command", help="For the kinds http and mqtt.")
@click.option("--state-topic", help="For the kind mqtt: where the relay answers.")
@click.option("--baud", type=click.Choice(get_args(Baud)), help="For the kind osdp-panel. Default: 9600.")
@click.option("--card-bits", type=int, help="For the kind osdp-panel: its card format. Default: 26.")
@click.option(
    "--plain/--secure", default=None, help="For the kind osdp-panel: --plain has no secure channel."
)
@click.option("--pulse", type=float, metavar="SECONDS", help="How long the relay is on.")
@click.option("--travel", type=float, metavar="SECONDS", help="How long a gate takes to open; 0 for a door.")
@click.option("--contact", metavar="PIN|TOPIC", help="The door contact.")
@click.option("--contact-inverted/--contact-normal", default=None)
@click.option("--held-open-after", type=float, metavar="SECONDS", help="When an open door raises an alarm.")
@click.option("--exit-request", metavar="PIN|TOPIC", help="The exit button or loop. Only a pin unlocks.")
@click.option("--exit-inverted/--exit-normal", default=None)
@click.option(
    "--fire-contact", metavar="PIN", help="The fire panel's contact. While closed, it holds the lock open."
)
@click.option("--fire-inverted/--fire-normal", default=None)
@click.option("--green-led", metavar="PIN")
@click.option("--red-led", metavar="PIN")
@click.option("--buzzer", metavar="PIN")
@json_option
def wire_door(name: str, as_json: bool, **options: Any) -> None:
    """Show or change what is wired at a door. An empty value ("") removes a part."""
    store, changes = current_store(), given(options)
    chosen = pick_door(store, name)
    if changes:
        chosen = operations.wire_door(store, chosen.id, Edit(changes), COMMAND_LINE)
    hidden = {"password": chosen.wiring.password and HIDDEN}
    fields, left_out = operations.wiring_fields(chosen) | hidden, {*unused_fields(chosen.wiring), "lock_node"}
    shown = {field: value for field, value in fields.items() if field not in left_out}
    emit(
        as_json,
        shown,
        "\n".join(f"{field.replace('_', '-')}: {value}" for field, value in shown.items() if value),
    )


@door.command("test")
@click.argument("name", metavar="DOOR")
@json_option
def test_door(name: str, as_json: bool) -> None:
    """Pulse the lock once, and say what happened. Facegate must be running."""
    store = current_store()
    chosen = pick_door(store, name)
    if chosen.wiring.contact:
        click.echo("Open the door when it unlocks, to test its contact too.", err=True)
    with RecognizerClient(store.home) as recognizer:
        opened = was_opened(store, chosen, pulse_lock(store, recognizer, chosen, COMMAND_LINE))
    lock = "The relay confirmed the pulse." if chosen.wiring.real_lock else "Unlocked, but no lock is wired."
    contact = {
        True: " The door was opened.",
        False: " The door was not opened.",
        None: " The contact is silent.",
    }
    record = {"door": chosen.name, "lock": "unlocked", "opened": opened}
    emit(as_json, record, lock + contact[opened] if chosen.wiring.contact else lock)


@door.command("secure")
def secure_doors() -> None:
    """Switch off this machine's GPIO and generic HTTP relays, after Facegate was killed."""
    click.echo(f"Relays switched off: {switch_off_stranded(current_home())}")


@door.command("remove")
@click.argument("name", metavar="DOOR")
@click.option("--yes", is_flag=True, help="Do not ask.")
def remove_door(name: str, yes: bool) -> None:
    """Remove a door with its cameras, rules and screens. Its events stay."""
    store = current_store()
    chosen = pick_door(store, name)
    if not yes:
        lost = operations.lost_with_door(store, chosen.id)
        click.confirm(removal_question(chosen.name, lost), abort=True, err=True)
    click.echo(removal_report(chosen.name, operations.remove_door(store, chosen.id, COMMAND_LINE)))
