"""Keeps the site's doors and nodes in memory, sends nodes their settings, and logs changes of health."""

import time

from msgspec.structs import replace

from recognizer.live.logbook import Logbook
from recognizer.live.server_channel import ServerChannel
from shared.messages.freshness import SILENCE_SECONDS
from shared.messages.health import NodeHealth
from shared.messages.node import Heartbeat, NodeSettings
from shared.messages.sealing import Welcome
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import audit
from shared.store.log.notices import notice
from shared.store.site.doors import Door, Node, all_doors, all_nodes
from shared.store.site.lockdown import ALL, locked_down
from shared.store.site.readers import all_readers, delete_copy_record, find_copy_record
from shared.wiring import Camera

MISSED_SECONDS = 20.0  # long enough for a restart
FAREWELL_SECONDS = 5.0  # for a removed node to say that it has dropped its copy

_CAMERA_TROUBLE = {
    "offline": Reason.CAMERA_OFFLINE,
    "frozen": Reason.CAMERA_FROZEN,
    "covered": Reason.CAMERA_COVERED,
    "moved": Reason.CAMERA_MOVED,
    "grey": Reason.CAMERA_GREY,
}


class Roster:
    def __init__(self, store: Store, channel: ServerChannel, logbook: Logbook) -> None:
        self.doors: dict[int, Door] = {}
        self.nodes: dict[str, Node] = {}
        self._store, self._channel, self._logbook = store, channel, logbook
        self._known_state: object = None
        self._settings: dict[str, NodeSettings] = {}
        self._heard: dict[str, float] = {}
        self._health: dict[str, NodeHealth] = {}
        self._trouble: dict[str, Reason | None] = {}
        self._leaving: dict[str, float] = {}  # removed nodes that have a copy, and until when they are heard

    def follow_changes(self, now: float) -> None:
        if any(now > until for until in self._leaving.values()):
            self._leaving = {node: until for node, until in self._leaving.items() if now <= until}
            self._channel.listen_to([*self.nodes, *self._leaving])
        lockdown = locked_down(self._store.home)
        state = (audit.revision(self._store), lockdown)
        if state == self._known_state:
            return
        with self._store.db.atomic():
            self.doors = {door.id: door for door in all_doors(self._store)}
            self.nodes = {node.id: node for node in all_nodes(self._store)}
            readers = all_readers(self._store)
        for removed in self._settings.keys() - self.nodes.keys():
            self._dismiss(removed, now)
        self._known_state = state
        self._channel.listen_to([*self.nodes, *self._leaving])
        for node in self.nodes.values():
            door = self.doors[node.door]
            wiring = door.wiring if door.lock_node == node.id else None
            own = tuple(reader for reader in readers if wiring and reader.door == door.id)
            in_lockdown = not lockdown.isdisjoint((ALL, str(door.id)))
            settings = NodeSettings(node.camera, wiring, in_lockdown, own, door.evacuation)
            self._heard.setdefault(node.id, now)
            if self._settings.get(node.id) != settings:
                self._settings[node.id] = settings
                if self._channel.reaches(node.id):
                    self._channel.send(node.id, settings)

    def heartbeat(self, node: Node, beat: Heartbeat, now: float) -> None:
        self._channel.send(node.id, Welcome(time.time()))
        if beat.settings != self._settings[node.id].digest:
            self._channel.send(node.id, self._settings[node.id])
        self._heard[node.id] = now
        self._health[node.id] = NodeHealth(
            beat.camera, beat.door, beat.camera_fault, beat.source_override, beat.scene
        )
        if beat.camera != "starting":
            self._note_trouble(node, _CAMERA_TROUBLE.get(beat.camera))

    def farewell(self, node: str, beat: Heartbeat) -> None:
        """Staff are warned of a removed node's copy until the node itself says that it is gone."""
        if node in self._leaving and not beat.copy:
            delete_copy_record(self._store, node)

    def notice_silence(self, now: float) -> None:
        for node in self.nodes.values():
            settings = self._settings[node.id]
            has_work = (
                node.camera.source or settings.readers or (settings.wiring and settings.wiring.real_lock)
            )
            if has_work and now - self._heard[node.id] > MISSED_SECONDS:
                self._note_trouble(node, Reason.NODE_OFFLINE)

    def online(self, now: float) -> dict[str, NodeHealth]:
        return {
            node: health
            for node, health in self._health.items()
            if node in self.nodes and now - self._heard[node] < SILENCE_SECONDS
        }

    def fires(self, now: float) -> list[Door]:
        """Returns the doors whose fire contact signals. Only a node that was wired to one is believed."""
        wired = [door for door in self.doors.values() if door.wiring.fire_contact]
        online = self.online(now) if wired else {}
        return [
            door
            for door in wired
            if (health := online.get(door.lock_node or "")) and health.door and health.door.fire
        ]

    def _dismiss(self, node: str, now: float) -> None:
        """A removed node would otherwise take itself for cut off, and go on deciding from its copy."""
        if self._channel.reaches(node):
            self._channel.send(node, NodeSettings(Camera(), None, lockdown=True))
            if find_copy_record(self._store, node):
                self._leaving[node] = now + FAREWELL_SECONDS
        del self._settings[node]

    def _note_trouble(self, node: Node, trouble: Reason | None) -> None:
        if trouble is self._trouble.get(node.id):
            return
        self._trouble[node.id] = trouble
        alarm = trouble not in (None, Reason.CAMERA_GREY)  # night cameras turn grey every evening
        self._logbook.note(
            replace(notice(node.door, trouble or Reason.CAMERA_WORKING, alarm=alarm), node=node.id)
        )
