"""What the sections share: the data, scratch sites, and real commands with their time and memory."""

import functools
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.liveness.clips import door_tool
from benchmarks.speed.reference import Reference
from camera_node.camera.sources import clip_frames
from shared.vision.model_files import find_models
from shared.vision.read import files_under, read_photo
from tests.support import sites


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or sys.exit(f"this needs {name}")


class Bench:
    def __init__(self, shared, scratch):
        self.data, self.scratch, self._models_folder = shared / "data", scratch, shared / "models"
        self.models = find_models(self._models_folder)
        self._painter = door_tool(shared)
        self.crowds = {}  # sites of synthetic people, by their number
        self._enrolled = functools.cache(self._enrol)

    def use(self, features="learned"):
        """Sets the features of what is opened or started from now on."""
        os.environ["FACEGATE_MODELS"] = str(self.folder() if features == "built-in" else self._models_folder)

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def site(self, features="learned"):
        """A home of its own, in which the people of the door clips are enrolled."""
        self.use(features)
        return shutil.copytree(self._enrolled(features), self.folder() / "home")

    def reference(self, scale=1.0):
        return Reference(self._models_folder, scale).enrol(photo for _, photo in self.enrolment_photos)

    @functools.cached_property
    def enrolment_photos(self):
        people = enumerate(sorted((self.data / "door/enroll").iterdir()))
        return [(number, read_photo(file)) for number, one in people for file in files_under([one])]

    def _enrol(self, _features):
        home = self.folder() / "home"
        sites.facegate(home, "enroll", self.data / "door/enroll", "--consent", "benchmark")
        return home

    def clips(self, kind, every=1):
        """The decoded clips of door/live, door/prints or door/strangers that last 3 seconds."""
        for file in sorted((self.data / "door" / kind).rglob("*.mp4"))[::every]:
            if len(clip := list(clip_frames(file))) >= 30:
                yield clip[:30]

    def doorway_of(self, clip):
        """Paints the person out. Without a known scene, two checks of liveness would be skipped."""
        return next(scene for _, frame in clip[::-1] if (scene := self._painter.emptied(frame)) is not None)

    def after_the_doorway(self, file):
        """A copy of the clip that begins with 3 seconds of its empty doorway."""
        clip, copy = list(clip_frames(file)), self.folder() / file.name
        self._painter.write(copy, self.doorway_of(clip), [frame for _, frame in clip])
        return copy

    @functools.cached_property
    def arrivals(self):
        """The first frames of each enrolled person's first clip."""
        people = sorted((self.data / "door/live").iterdir())
        return [
            [frame for _, frame in itertools.islice(clip_frames(min(one.iterdir())), 8)] for one in people
        ]

    def film(self, size):
        """Three of them in turn, in 3 seconds of H.264 at 30 frames a second."""
        file = self.folder() / "arrivals.mp4"
        frames = b"".join(frame.tobytes() for one in self.arrivals[:3] for frame in one[:5] + one[4::-1])
        line = "ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s 640x480 -r 10 -i - -pix_fmt yuv420p -r 30"
        line += f" -vf scale=-2:{size[1]},pad={size[0]}:ih:-1:0 -c:v libx264 -preset veryfast -bf 0 -b:v 4M"
        subprocess.run([*line.split(), file], input=frames, check=True)
        return file

    @functools.cached_property
    def empty_film(self):
        """An empty room with sensor noise, as 1080p H.264 at 25 frames and 4 megabits a second."""
        file, room = self.folder() / "empty.mp4", self.data / "video/mostly-empty-room.mp4"
        still = "trim=end_frame=1,scale=1920:1080,loop=-1:1,setpts=N/25/TB,noise=alls=6:allf=t"
        line = f"-vf {still} -r 25 -t 4 -pix_fmt yuv420p -c:v libx264 -preset veryfast -bf 0 -g 50 -b:v 4M"
        subprocess.run(["ffmpeg", "-v", "error", "-i", room, *line.split(), file], check=True)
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
