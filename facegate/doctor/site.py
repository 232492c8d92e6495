"""The checks on the machine that holds the site."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from facegate.doctor.devices import CAMERA_FINDINGS, RELAY_ADVICE, check_camera, check_lock, offline_camera
from facegate.doctor.link import check_broker, check_embedded_broker
from facegate.doctor.machine import MEGABYTE, SET_CLOCK, check_disk, check_models
from facegate.doctor.result import CheckResult
from shared.errors import Refusal
from shared.exclusive import is_running
from shared.home import Home
from shared.machine_clock import is_synchronised
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import GetStatus, Status
from shared.operations.door_copies import stale_doors, stale_in_words
from shared.operations.site_alarms import clock_doubt
from shared.readers import READER_FAULTS, ReaderState
from shared.scene_checks import scene_checks
from shared.settings import Broker, read_settings
from shared.store.opening import open_store
from shared.store.site.doors import Door, Node, all_doors, all_nodes
from shared.store.site.readers import all_readers
from shared.store.site.settings import Site, read_site


def examine_site(home: Home) -> Iterator[CheckResult]:
    # A night's backup holds two copies of the database for a moment.
    database_bytes = home.database_file.stat().st_size if home.database_file.exists() else 0
    yield check_disk(home, 200 * MEGABYTE + 2 * database_bytes)
    settings = read_settings(home)
    with open_store(home) as store:
        site, doors, nodes = read_site(store), all_doors(store), all_nodes(store)
        readers = all_readers(store)
        doubt = clock_doubt(store)
        stale = [(name, stale_in_words(store, copy)) for name, copy in stale_doors(store)]
    yield _check_clock(site, doubt)
    yield _check_features(home, site)

    broker, recognizer_runs = settings.broker, is_running(home, "recognizer")
    if broker.embedded:
        yield check_embedded_broker(broker, recognizer_runs)
    elif settings.mosquitto.folder:
        yield check_broker(broker, "Run `facegate mosquitto` again, and restart Mosquitto from its folder.")
    else:
        yield check_broker(
            broker, f"Correct the login, tls and ca_file under [broker] in {home.settings_file}."
        )
    status, finding = _ask_recognizer(home) if recognizer_runs else (None, _NOT_RUNNING)
    yield finding

    devices = _Devices(home, broker, status, is_running(home, "camera"))
    for node in nodes:
        if node.camera.source or not any(reader.door == node.door for reader in readers):
            yield replace(devices.camera(node), subject=node.name)
        yield from (replace(result, subject=node.name) for result in _check_scene(status, node))
    for door in doors:
        owner = next((node for node in nodes if node.id == door.lock_node), None)
        yield replace(devices.lock(door, owner), subject=door.name)
        health = status.nodes.get(door.lock_node or "") if status else None
        if door.wiring.contact and health and health.door and health.door.open is None:
            yield replace(_SILENT_CONTACT, subject=door.name)
        for reader in readers:
            if (
                status
                and reader.door == door.id
                and (state := status.reader_state(door.lock_node, reader.id))
            ):
                yield replace(_check_reader(state), subject=reader.name)
    for name, detail in stale:
        advice = "Mend its link to the server, or switch its node off."
        yield replace(CheckResult("copy", "fault", detail, advice), subject=name)


def _check_reader(state: ReaderState) -> CheckResult:
    if state in READER_FAULTS:
        return CheckResult("reader", "fault", READER_FAULTS[state], "See `facegate reader --help`.")
    return CheckResult("reader", "ok", f"its node reports it {state}")


_NOT_RUNNING = CheckResult(
    "recognizer",
    "fault",
    "it is not running, so no door opens, unless it decides offline",
    "Start `facegate run`.",
)
_SILENT_CONTACT = CheckResult(
    "contact",
    "warning",
    "it has not been read since its node started",
    "Open and shut the door. If this stays, check the contact's pin or topic, and Facegate's output.",
)
_ELSEWHERE = "Run `facegate doctor` on its machine."


@dataclass(frozen=True)
class _Devices:
    """Goes by what running nodes report, and tries a device of this machine where none does."""

    home: Home
    broker: Broker
    status: Status | None
    nodes_run: bool

    def camera(self, node: Node) -> CheckResult:
        if self.status and (health := self.status.nodes.get(node.id)):
            if health.camera_fault:
                return offline_camera(health.source_override or node.camera.source, health.camera_fault)
            return CAMERA_FINDINGS[health.camera]
        if self.status and (node.remote or node.camera.source):
            advice = _ELSEWHERE if node.remote else "Start or restart `facegate camera`."
            return CheckResult("camera", "fault", "its node does not answer", advice)
        if node.remote:
            return CheckResult(
                "camera", "warning", "it is on another machine, and was not checked", _ELSEWHERE
            )
        return check_camera(node.camera.source, self.home.nodes_folder / node.id, self.nodes_run)

    def lock(self, door: Door, owner: Node | None) -> CheckResult:
        if owner is None:
            advice = (
                "Add one with `facegate cameras add`, or choose one with `facegate door set --lock-camera`."
            )
            return CheckResult("lock", "fault", "no camera owns it, so the door cannot be unlocked", advice)
        folder = self.home.nodes_folder / owner.id
        if not door.wiring.real_lock:
            return check_lock(door.wiring, self.broker, folder, self.nodes_run)
        if self.status is None:
            if owner.remote:
                return CheckResult(
                    "lock", "warning", "it is on another machine, and was not checked", _ELSEWHERE
                )
            return check_lock(door.wiring, self.broker, folder, self.nodes_run)
        health = self.status.nodes.get(owner.id)
        if health is None or health.door is None:
            return CheckResult(
                "lock", "fault", f'its node "{owner.name}" does not answer', "Start that camera."
            )
        if health.door.lock == "fault":
            return CheckResult("lock", "fault", health.door.fault, RELAY_ADVICE)
        # A node asks an idle relay only every few seconds.
        if door.wiring.preset.transport == "http" and not owner.remote:
            return check_lock(door.wiring, self.broker, folder, node_runs=True)
        return CheckResult("lock", "ok", f"its node reports it {health.door.lock}")


def _check_scene(status: Status | None, node: Node) -> Iterator[CheckResult]:
    """Only a running camera can tell. A moved one has been reported as a fault already."""
    health = status.nodes.get(node.id) if status and status.features == "learned" else None
    if health and health.camera in ("working", "grey", "ended"):
        for check in scene_checks(health.scene):
            yield CheckResult(
                "liveness", "warning" if check.good is False else "ok", check.detail, check.advice
            )


def _ask_recognizer(home: Home) -> tuple[Status | None, CheckResult]:
    try:
        with RecognizerClient(home) as recognizer_client:
            status = recognizer_client.ask(GetStatus(), Status)
    except Refusal:
        advice = "Mend the broker if it is at fault; else restart Facegate, and read its output."
        return None, CheckResult("recognizer", "fault", "it runs, but does not answer", advice)
    if status.fault:
        return status, CheckResult("recognizer", "fault", status.fault, "No door opens until that is mended.")
    if status.face_fault:
        advice = "No face opens a door until that is mended. Badges and PINs still work."
        return status, CheckResult("recognizer", "fault", status.face_fault, advice)
    return status, CheckResult("recognizer", "ok", f"it answers, and knows {status.people:,} people")


def _check_clock(site: Site, doubt: str | None) -> CheckResult:
    """Schedules, expiry and the log all go by this clock."""
    if doubt:
        return CheckResult("clock", "fault", doubt, f"{SET_CLOCK} If it is right: `facegate confirm clock`.")
    shown = f"it is {site.local(time.time()):%Y-%m-%d %H:%M} in the site's zone, {site.zone}"
    if is_synchronised() is False:
        return CheckResult("clock", "warning", f"{shown}, but no time server keeps the clock", SET_CLOCK)
    return CheckResult("clock", "ok", shown)


def _check_features(home: Home, site: Site) -> CheckResult:
    if site.features == "built-in":
        return CheckResult("models", "ok", "the site is set to the built-in features, which need none")
    advice = f"Run `facegate models`, or copy the three files into {home.models_folder}."
    if site.features_in_use == "learned":
        return check_models(
            home, CheckResult("models", "fault", "the site's learned models are gone", advice)
        )
    detail = "the learned models are not here, so a face alone opens no real lock"
    return check_models(home, CheckResult("models", "warning", detail, advice))
