"""What the sections share: the data, scratch sites, and real commands with their time and memory."""

import functools
import importlib.util
import itertools
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from camera_node.camera.sources import clip_frames
from shared.vision.model_files import find_models
from tests.support import sites

ENGINES = {"plain": "opencv", "fast": "openvino", "built-in": "opencv"}


class Bench:
    def __init__(self, shared, scratch):
        self.data, self.scratch, self._models_folder = shared / "data", scratch, shared / "models"
        self.models = find_models(self._models_folder)
        self.installs = ["plain", "fast"] if importlib.util.find_spec("openvino") else ["plain"]
        self.crowds = {}  # sites of synthetic people, by their number
        self._enrolled = functools.cache(self._enrol)

    def use(self, install):
        """For what is opened or started from now on: "plain", "fast" or "built-in"."""
        os.environ["FACEGATE_ENGINE"] = ENGINES[install]
        os.environ["FACEGATE_MODELS"] = str(self.folder() if install == "built-in" else self._models_folder)

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def site(self, install):
        """A home of its own, in which the people of the door clips are enrolled."""
        self.use(install)
        return shutil.copytree(self._enrolled(install == "built-in"), self.folder() / "home")

    def _enrol(self, _built_in):
        home = self.folder() / "home"
        sites.facegate(home, "enroll", self.data / "door/enroll", "--consent", "benchmark")
        return home

    def clips(self, kind, every=1):
        """The decoded clips of door/live, door/prints or door/strangers that last 3 seconds."""
        for file in sorted((self.data / "door" / kind).rglob("*.mp4"))[::every]:
            if len(clip := list(clip_frames(file))) >= 30:
                yield clip[:30]

    @functools.cached_property
    def arrivals(self):
        """The first frames of each enrolled person's first clip."""
        people = sorted((self.data / "door/live").iterdir())
        return [
            [frame for _, frame in itertools.islice(clip_frames(min(one.iterdir())), 5)] for one in people
        ]

    def film(self, size):
        """Three of them in turn, in 3 seconds of H.264 at 30 frames a second."""
        file = self.folder() / "arrivals.mp4"
        frames = b"".join(frame.tobytes() for one in self.arrivals[:3] for frame in one + one[::-1])
        line = "ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s 640x480 -r 10 -i - -pix_fmt yuv420p -r 30"
        line += f" -vf scale=-2:{size[1]},pad={size[0]}:ih:-1:0 -c:v libx264 -preset veryfast -bf 0 -b:v 4M"
        subprocess.run([*line.split(), file], input=frames, check=True)
        return file


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cpu_milliseconds(work, *arguments):
    began = time.process_time()
    outcome = work(*arguments)
    return 1000 * (time.process_time() - began), outcome


def peak_megabytes(pid):
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def cost_of(process):
    """Watches a process that has just been started until it ends, which it must do well."""
    began, watched, megabytes = time.monotonic(), psutil.Process(process.pid), 0.0
    while watched.status() != psutil.STATUS_ZOMBIE:
        megabytes = max(megabytes, peak_megabytes(process.pid))
        time.sleep(0.01)
    cost = Cost(time.monotonic() - began, sum(watched.cpu_times()[:4]), megabytes)
    if process.wait():
        raise SystemExit(f"failed: {' '.join(map(str, process.args))}")
    return cost


def command_cost(home, *arguments):
    return cost_of(sites.Service(home, *arguments).process)
