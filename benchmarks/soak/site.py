"""A site of real processes, with a camera at one door and a card reader at another, and its faults."""

import contextlib
import random
import shutil
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from msgspec.structs import replace

from benchmarks.soak.cards import CardTraffic
from benchmarks.soak.pulses import LATEST_PULSE_SECONDS, pulse_violations
from camera_node.door.offline.loop import CUT_OFF_SECONDS
from facegate.demo import FRAME_RATE, walk_past
from recognizer.live.reports import ANSWER_SECONDS
from shared.home import Home
from shared.messages.bus import Bus
from shared.operations.cameras import save_node
from shared.operations.doors import save_door
from shared.reasons import Reason, Result
from shared.settings import read_settings
from shared.store.database import Store
from shared.store.log import events
from shared.store.opening import open_store
from shared.store.site import doors
from shared.vision.picture import encode_jpeg
from shared.wiring import Camera
from tests.support import sites
from tests.support.timed_relay import TimedRelay

PULSE_SECONDS = 1.0
CONTACT, EXIT = "soak/contact", "soak/exit"
SERVICES = {"recognizer": [], "camera": [], "dashboard": ["--port", 0]}
FAULTS = [
    *SERVICES,
    "broker",
    "training",
    "full disk",
    "write lock",
    "cut off",
    "network cut",
    "restart while cut off",
    "revocation",
]


class Stream(BaseHTTPRequestHandler):
    """An MJPEG camera in front of which people keep arriving."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        frames = self.server.frames
        with contextlib.suppress(OSError):
            while True:
                jpeg = frames[int(time.monotonic() * FRAME_RATE) % len(frames)]
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                self.wfile.write(head + jpeg + b"\r\n")
                time.sleep(1 / FRAME_RATE)

    def log_message(self, *_):
        pass


class Soak:
    def __init__(self, folder, running, seed, cards):
        self.chance, self.folder, self.port = random.Random(seed), folder, sites.free_port()
        self.faults, self.raised, self.recoveries, self.unlogged, self.seen = Counter(), 0, [], 0, {}
        self.disk = folder / "disk"
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "soak", self.disk], check=True)
        running.callback(subprocess.run, ["umount", "--lazy", self.disk])
        self.home = Home(self.disk / "home")
        sites.use_broker(self.home.path, self.port)
        self.relay = running.enter_context(TimedRelay(self.check_pulse))
        self.fill_site(running, cards)
        (folder / "mosquitto.conf").write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous true\n")
        self.processes, self.services = {}, []
        running.callback(self.stop)
        for name in ("broker", *SERVICES, "card node"):
            self.start(name)
        self.sensors = Bus(read_settings(self.home).broker)
        self.sensors.start()
        running.callback(self.sensors.stop)
        self.cards.tapper.start()
        running.callback(self.cards.stopping.set)

    def fill_site(self, running, cards):
        camera = running.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Stream))
        visitors = [sites.KNOWN, sites.ALSO_KNOWN, sites.STRANGER]
        camera.frames = [encode_jpeg(frame, 80) for _, frame in walk_past(visitors, lead_in=0, gap=1.2)]
        threading.Thread(target=camera.serve_forever, daemon=True).start()
        running.callback(camera.shutdown)
        with open_store(self.home) as store:
            for person in range(1, 13):
                sites.enrol_orl(store, person)
            wiring = self.relay.wiring(pulse=PULSE_SECONDS, contact=CONTACT, exit_request=EXIT)
            save_door(store, replace(doors.all_doors(store)[0], wiring=wiring, liveness_waived=True), "soak")
            source = Camera(f"http://127.0.0.1:{camera.server_port}/video.mjpg")
            save_node(store, replace(doors.all_nodes(store)[0], camera=source), "soak")
            self.cards = CardTraffic(store, self.folder, running, cards)

    def start(self, name):
        if name == "broker":
            command = [
                shutil.which("mosquitto") or "/usr/sbin/mosquitto",
                "-c",
                self.folder / "mosquitto.conf",
            ]
            self.processes[name] = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        else:
            site_service = name in SERVICES and [self.home.path, name, *SERVICES[name]]
            self.services.append(sites.Service(*site_service or [self.cards.door.home.path, "camera"]))
            self.processes[name] = self.services[-1].process

    def stop(self):
        for process in self.processes.values():
            process.terminate()
            process.wait()

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()

    def idle(self, least, most=0.0):
        """Waits, and meanwhile restarts whatever has ended, as systemd would."""
        time.sleep(self.chance.uniform(least, max(least, most)))
        for name in [name for name, process in self.processes.items() if process.poll() is not None]:
            self.start(name)

    def log(self):
        with Store(self.home) as store:
            logged = events.events_after(store, 0, 10**9)
        for event in logged:
            self.seen.setdefault(event.id, event)
        return logged

    def check_pulse(self):
        """At the moment of the pulse, its row must be there for any other process to read."""
        since = time.time() - LATEST_PULSE_SECONDS
        # On the full disk it may not open. The final count covers those pulses.
        with contextlib.suppress(sqlite3.Error), Store(self.home) as store:
            recent = events.events_at_door(store, 1, since)
            self.unlogged += not any(event.result is Result.GRANTED for event in recent)

    def recover(self):
        began, before = time.monotonic(), time.time()
        for relay in (self.relay, self.cards.door.relay):
            self.wait_for_pulse(relay, before)
        self.recoveries.append(time.monotonic() - began)

    def wait_for_pulse(self, relay, after):
        sites.wait_for(lambda: self.idle(0.1) or (relay.pulses and relay.pulses[-1][0] > after), 120)

    def strike(self, fault):
        self.faults[fault] += 1
        with contextlib.suppress(sqlite3.Error):
            self.log()  # these must still be there at the end
        if fault in self.processes:
            self.kill(fault)
            self.idle(0, 1)
        elif fault == "training":
            with sites.Service(self.home.path, "train") as training:
                self.idle(0.5, 3)
                training.process.kill()
        elif fault == "full disk":
            with contextlib.suppress(OSError), (self.disk / "filler").open("wb", buffering=0) as filler:
                while filler.write(bytes(2**20)):
                    pass
            self.idle(2, 6)
            (self.disk / "filler").unlink()
        elif fault == "write lock":
            with contextlib.closing(sqlite3.connect(self.home.database_file, timeout=30)) as other:
                other.execute("BEGIN IMMEDIATE")
                self.idle(1, 5)
        elif fault == "cut off":
            self.raise_alarms_while_cut_off()
        elif fault == "revocation":
            self.cards.revoke(self.chance)
            self.idle(0, 1)
        else:
            self.cut_the_network(restart=fault == "restart while cut off")

    def cut_the_network(self, restart):
        """Cards are revoked just before the cut, when the node may not hear of it in time, or in it."""
        door = self.cards.door
        sites.wait_for(lambda: self.idle(0.1) or (door.folder / "confirmed").exists())
        self.cards.revoke(self.chance)
        self.idle(0, 1.5)
        with door.link.cut():
            self.idle(0, CUT_OFF_SECONDS)
            if self.chance.random() < 0.5:
                self.cards.revoke(self.chance)
            if restart:
                self.kill("card node")
                self.wait_for_pulse(door.relay, time.time())
            else:
                self.idle(1, 5)

    def raise_alarms_while_cut_off(self):
        self.recover()
        self.kill("recognizer")
        sites.wait_for(lambda: self.sensors.connected)
        self.sensors.publish(CONTACT, "closed")
        time.sleep(PULSE_SECONDS + LATEST_PULSE_SECONDS)  # until an opening can only be a forced one
        for topic, payload in ((CONTACT, "open"), (CONTACT, "closed"), (EXIT, "pressed")):
            self.sensors.publish(topic, payload)
            time.sleep(0.7)
        self.raised += 1
        self.kill("camera")  # what it has not delivered must outlive it
        self.idle(0)

    def findings(self):
        self.recover()
        self.cards.stopping.set()
        ended = time.time()
        self.idle(ANSWER_SECONDS + 2)  # until every grant so far has its answer or its alarm
        self.stop()
        logged = self.log()
        at_camera = [event for event in logged if event.door == 1]
        at_reader = [event for event in logged if event.door == self.cards.door.id]
        by_face = pulse_violations(self.relay, at_camera, PULSE_SECONDS, ended)
        by_card = pulse_violations(self.cards.door.relay, at_reader, PULSE_SECONDS, ended)
        reasons = Counter(event.reason for event in logged)
        violations = {
            "unlocks before their log row": self.unlogged + self.cards.unlogged,
            **{name: count + by_card[name] for name, count in by_face.items()},
            **self.cards.violations(at_reader),
            "committed events lost or changed": sum(one not in logged for one in self.seen.values()),
            "alarms lost or doubled": abs(reasons[Reason.FORCED_OPEN] - self.raised),
            "exit events lost or doubled": abs(reasons[Reason.EXIT_REQUEST] - self.raised),
            "failed checks of the database": sites.facegate(self.home.path, "verify", check=False).returncode,
        }
        output = {line.strip() for service in self.services for line in service.lines}
        return {
            "faults": dict(self.faults),
            "events": len(logged),
            "unlocks by face": len(self.relay.pulses),
            **self.cards.counts(at_reader),
            "recoveries": len(self.recoveries),
            "slowest recovery, seconds": round(max(self.recoveries), 1),
            "errors printed": sorted(line[:100] for line in output if "Error" in line),
            "violations": violations,
        }
