"""The CPU time of whole processes, from start to exit, against the reference as a program of its own."""

import itertools
import os
import subprocess
import sys
import time

import cv2
import numpy as np
import psutil

from benchmarks.speed import reference
from benchmarks.speed.bench import command_cost, cost_of, program
from benchmarks.speed.rows import compared
from camera_node.camera.sources import clip_frames
from shared.vision.read import files_under
from tests.support import rtsp, sites

PHOTOS, VISITS = 700, 23
IDLE_SECONDS = 10


def rows(bench):
    home, folder = bench.site(), bench.folder()
    np.save(folder / "gallery.npy", bench.reference().gallery)
    clips = files_under([bench.data / "door/live"])
    frames = (frame for clip in clips for _, frame in clip_frames(clip))
    photos = [folder / f"{number}.jpg" for number in range(PHOTOS)]
    for photo, frame in zip(photos, frames, strict=False):
        cv2.imwrite(str(photo), frame)

    staged = [bench.after_the_doorway(clip) for clip in clips[:VISITS]]

    def theirs(files):
        line = [sys.executable, reference.__file__, bench.models.sface.parent, folder / "gallery.npy", *files]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return cost_of(subprocess.Popen(line, env=environment, **quiet))

    for measure, command, files, rounds, most in (
        (f"`identify`, {PHOTOS} door frames", "identify", photos, 2, 0.5),
        (f"`replay`, {VISITS} visits as recorded", "replay", clips[:VISITS], 2, 0.2),
        (f"`replay`, {VISITS} visits, each after 3 seconds of its empty doorway", "replay", staged, 2, 0.2),
        ("`identify`, from start to the first answer", "identify", photos[:1], 7, None),
    ):
        pairs = [(command_cost(home, command, *files), theirs(files)) for _ in range(rounds)]
        yield compared(
            measure, *np.array([[cost.cpu_seconds for cost in pair] for pair in pairs]).T, most, "s"
        )


def idle_camera(bench):
    """Facegate and FFmpeg read one RTSP stream at the same time."""
    home, port = bench.site(), sites.free_port()
    with rtsp.camera(program, bench.folder(), port, bench.empty_film):
        source = rtsp.url(port)
        with sites.Service(home, "run", "--port", 0, "--camera", source) as service:
            service.line_with("Dashboard: ")
            line = [program("ffmpeg"), "-rtsp_transport", "tcp", "-i", source, "-f", "null", "-"]
            with rtsp.killed_after(line) as decoder:
                time.sleep(8)
                watched = psutil.Process(service.process.pid), psutil.Process(decoder.pid)
                totals = []
                for _ in range(4):
                    totals.append([sum(process.cpu_times()[:2]) for process in watched])
                    time.sleep(IDLE_SECONDS)
    shares = np.array([np.subtract(after, before) for before, after in itertools.pairwise(totals)])
    measure = "`run` on an idle 1080p H.264 camera, against FFmpeg only decoding it"
    yield compared(measure, *(100 * shares.T / IDLE_SECONDS), 1.25, "% of a core")
