"""On a broker that is open to everyone, a bystander can neither move a lock nor learn a face."""

import os
import time
from contextlib import ExitStack
from types import SimpleNamespace

import msgspec
import pytest
from sites import KNOWN, RunningSite, free_port, mosquitto, orl_face, use_broker, wait_for
from timed_relay import TimedRelay

from camera_node.service import CameraNode
from shared.messages.bus import Bus
from shared.messages.freshness import Stamp
from shared.messages.node import Face, Unlock
from shared.messages.sealing import LARGEST_MESSAGE, identity_of, seal, topic
from shared.messages.staff import STAFF, Decided, Request, UnlockDoor
from shared.operations.cameras import revoke_node, save_node
from shared.operations.doors import save_door
from shared.reasons import Result
from shared.settings import read_settings
from shared.store.site import doors

STAMP = Stamp(b"run", 1, 0.0, b"", 0.0)


@pytest.fixture
def scene(program, tmp_path):
    """A real node owns the relay. A stand-in camera at the same door shows the faces."""
    with ExitStack() as running:
        broker, port = running.enter_context(ExitStack()), free_port()
        broker.enter_context(mosquitto(program, tmp_path, port))
        use_broker(tmp_path / "home", port)
        relay, site = (
            running.enter_context(TimedRelay()),
            running.enter_context(RunningSite(tmp_path / "home")),
        )
        site.enrol(KNOWN)
        settings = read_settings(site.home).broker
        lock = save_node(site.store, doors.Node(door=site.door.id, name="Lock"), "test").id
        site.change_door(lock_node=lock, wiring=relay.wiring(pulse=0.2), liveness_waived=True)
        node = running.enter_context(
            CameraNode(identity_of(site.home, settings, lock), tmp_path / "node", None)
        )

        bystander, overheard = Bus(settings), []
        bystander.subscribe("#", lambda message: overheard.append((message.topic, bytes(message.payload))))
        bystander.start()
        running.callback(bystander.stop)
        wait_for(lambda: overheard and getattr(site.status().nodes.get(lock), "door", None))

        def restart_broker():
            broker.close()
            broker.enter_context(mosquitto(program, tmp_path, port))

        yield SimpleNamespace(
            site=site,
            relay=relay,
            node=node,
            bystander=bystander,
            overheard=overheard,
            restart_broker=restart_broker,
            up=topic(site.home.site_name, "up", site.node.id),
            staff_up=topic(site.home.site_name, "up", STAFF),
            down=topic(site.home.site_name, "down", lock),
        )


def grants(scene):
    return [event for event in scene.site.events() if event.result is Result.GRANTED]


def assert_only_honest_unlocks(scene, count):
    """One more honest unlock travels the same way, so whatever was sent before it has had its chance."""
    wait_for(lambda: scene.node.channel.linked)
    assert scene.site.ask(UnlockDoor(scene.site.door.id, "test"), Decided).result is Result.GRANTED
    wait_for(lambda: scene.relay.pulses and scene.relay.pulses[-1][0] >= grants(scene)[-1].at)
    assert (len(grants(scene)), len(scene.relay.pulses)) == (count + 1, count + 1)


def record_a_grant(scene):
    scene.site.visit(KNOWN)
    wait_for(lambda: scene.relay.pulses and not scene.relay.is_on)
    scene.site.ask(UnlockDoor(scene.site.door.id, "test"), Decided)
    wait_for(lambda: len(scene.relay.pulses) == 2 and not scene.relay.is_on)
    return list(scene.overheard)


def test_forged_altered_and_oversized_messages_are_dropped_and_counted(scene):
    recorded, face = record_a_grant(scene), Face(1, orl_face(*KNOWN).crop)
    forged = {scene.up: face, scene.down: Unlock(99), scene.staff_up: Request(1, UnlockDoor(1, "x"))}
    for where, message in forged.items():
        plain = msgspec.msgpack.encode([STAMP, message])
        for payload in (plain, seal(os.urandom(32), where, STAMP, message), b"ON", b""):
            scene.bystander.publish(where, payload)
        for size in (LARGEST_MESSAGE + 1, 20_000_000):
            scene.bystander.publish(where, bytes(size))
    for where, payload in recorded:
        scene.bystander.publish(where, payload[:-1] + bytes([payload[-1] ^ 1]))
    wait_for(
        lambda: (
            scene.site.status().counts.get("unsealed", 0) > 8 and scene.node.channel.dropped["unsealed"] > 4
        )
    )
    assert_only_honest_unlocks(scene, 2)
    # The largest never leave the broker, which has been told our limit.
    assert (scene.site.status().counts["oversized"], scene.node.channel.dropped["oversized"]) == (2, 1)


def test_a_recording_sent_again_or_retained_moves_nothing_even_after_a_broker_restart(scene):
    recorded = record_a_grant(scene)
    for retain in (False, True):
        for where, payload in recorded:
            scene.bystander.publish(where, payload, retain)
    wait_for(
        lambda: (
            scene.site.status().counts.get("not fresh", 0) >= 12
            and scene.node.channel.dropped["not fresh"] >= 4
        )
    )
    assert_only_honest_unlocks(scene, 2)

    scene.restart_broker()
    restarted = time.monotonic()
    wait_for(lambda: scene.bystander.publish("probe", "") and ("probe", b"") in scene.overheard)
    for where, payload in recorded:
        scene.bystander.publish(where, payload, retain=True)
    wait_for(lambda: time.monotonic() - restarted > 3 and scene.node.channel.bus.connected)
    assert_only_honest_unlocks(scene, 3)


def test_a_message_for_one_door_does_nothing_at_another(scene):
    other = scene.site.add_node(save_door(scene.site.store, doors.Door(name="Back"), "test").id)
    other_down = topic(other.identity.site, "down", other.id)
    scene.site.ask(UnlockDoor(doors.all_doors(scene.site.store)[1].id, "test"), Decided)
    wait_for(lambda: other.told(Unlock))
    for payload in [payload for where, payload in scene.overheard if where == other_down]:
        scene.bystander.publish(scene.down, payload)
    # Even with the other node's key, nothing can be said for this door or for the staff.
    for where, message in ((scene.down, Unlock(99)), (scene.staff_up, Request(1, UnlockDoor(1, "x")))):
        scene.bystander.publish(where, seal(other.identity.key, where, STAMP, message))
    other.channel.send(Request(1, UnlockDoor(scene.site.door.id, "x")))
    wait_for(
        lambda: (
            {"malformed", "unsealed"} <= scene.site.status().counts.keys()
            and scene.node.channel.dropped["unsealed"]
        )
    )
    assert (len(grants(scene)), scene.relay.pulses) == (1, [])


def test_a_subscriber_learns_no_face_and_no_name(scene):
    traffic = b"".join(where.encode() + payload for where, payload in record_a_grant(scene))
    crop = orl_face(*KNOWN).crop
    assert len(traffic) > 3 * len(crop.grey)
    for telltale in (crop.grey[10_000:10_016], crop.surroundings[1000:1016], b"JFIF", b"Person", b"Unlock"):
        assert telltale not in traffic


def test_a_revoked_camera_is_refused_at_once(scene):
    site = scene.site
    track = site.node.show(KNOWN, frames=2, leave=False)
    revoke_node(site.store, site.node.id, "test")
    for _ in range(5):
        site.node.channel.send(Face(track, orl_face(*KNOWN).crop))
        time.sleep(0.02)
    wait_for(lambda: site.node.id not in site.status().nodes)
    assert_only_honest_unlocks(scene, 0)


def test_a_flooding_camera_is_shed_while_another_door_opens(scene):
    flooder = scene.site.add_node(save_door(scene.site.store, doors.Door(name="Back"), "test").id)
    for track in range(3000):
        flooder.channel.send(Face(track, orl_face(*KNOWN).crop))
    wait_for(lambda: scene.site.node.show(KNOWN) and scene.relay.pulses)
    counts = scene.site.status().counts
    assert counts["shed"] > 0
    assert counts["described"] < 1500
