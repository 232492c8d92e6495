"""What a camera node costs: CPU for a frame, the delay from an unlock to its relay, and memory.

python -m benchmarks.node_costs [FOLDER]    FOLDER holds data/ and models/; default: ../shared
"""

import resource
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import cv2
import numpy as np

from camera_node.door.relays import SimulatedRelay
from camera_node.service import CameraNode
from camera_node.sources import clip_frames
from camera_node.watcher import Watcher
from shared.messages.node import Face, NodeSettings, Unlock, Verdict
from shared.messages.sealing import Identity
from shared.settings import Broker
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models
from shared.wiring import Camera, Wiring


def still_scene(data, size):
    """30 seconds of an empty room at 10 frames a second, with sensor noise."""
    room = cv2.resize(next(clip_frames(data / "video/mostly-empty-room.mp4"))[1], size)
    noise = np.random.default_rng(0)
    noisy = [cv2.add(room, noise.integers(0, 8, room.shape, np.uint8)) for _ in range(5)]
    return ((number / 10, noisy[number % 5]) for number in range(300))


def milliseconds_a_frame(detector, clips):
    """With every face cropped and answered at once, which is the most that a node ever does."""
    spent = []
    for clip in clips:
        watcher = Watcher(detector, Camera())
        for now, frame in clip:
            began = time.process_time()
            messages = watcher.look(frame, now)
            spent.append(time.process_time() - began)
            for face in (message for message in messages if isinstance(message, Face)):
                watcher.heed(Verdict(face.track, 0), now)
    return 1000 * statistics.fmean(spent)


def frame_costs(data, models):
    scenes = {
        "still, 640×480": lambda: [still_scene(data, (640, 480))],
        "still, 1920×1080": lambda: [still_scene(data, (1920, 1080))],
        "people far off": lambda: [clip_frames(data / "video/mostly-empty-room.mp4")],
        "a person at the door": lambda: map(clip_frames, sorted((data / "door/live").rglob("*.mp4"))),
    }
    for name, clips in scenes.items():
        built_in, learned = (milliseconds_a_frame(open_detector(one), clips()) for one in (None, models))
        print(f"{name}: AdaBoost {built_in:.2f} ms, YuNet {learned:.2f} ms")


def running_node(data, models):
    """Hands unlocks to a node as its network thread would, while it decodes and tracks without a pause."""
    commanded, delays = threading.Event(), []

    def switch(_relay, seconds):
        if seconds:
            delays.append(1000 * (time.perf_counter() - received))
            commanded.set()

    SimulatedRelay.switch = switch
    import camera_node.door.http_relay  # noqa: F401 (counts towards memory)

    with tempfile.TemporaryDirectory() as folder:
        node = CameraNode(Identity(Broker(), "0", "0", bytes(32)), Path(folder), models)
        node.line.bus.start = lambda: None
        clips = map(clip_frames, sorted((data / "door/live").rglob("*.mp4")))
        frames = threading.Thread(target=milliseconds_a_frame, args=[open_detector(models), clips])
        with node:
            node._receive(NodeSettings(Camera(), Wiring(), False))
            frames.start()
            while frames.is_alive():
                time.sleep(0.01)
                commanded.clear()
                received = time.perf_counter()
                node._receive(Unlock(len(delays)))
                commanded.wait()
    cuts = statistics.quantiles(delays, n=20)
    print(f"unlock to relay, {len(delays)} times: median {cuts[9]:.2f} ms, 95th percentile {cuts[18]:.2f} ms")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    root = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared")
    running_node(root / "data", find_models(root / "models"))
    frame_costs(root / "data", find_models(root / "models"))
