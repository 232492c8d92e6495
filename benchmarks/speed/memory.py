"""The peak resident memory of the real commands while they watch a camera, and their CPU at rest."""

import time

import psutil

from benchmarks.speed.bench import peak_megabytes
from benchmarks.speed.latency import recognizer_process
from benchmarks.speed.rows import alone
from tests.support import sites

IDLE_SECONDS = 4


def rows(bench):
    small, large = bench.film((640, 480)), bench.film((1920, 1080))
    for install in bench.installs:
        with sites.Service(bench.site(install), "run", "--port", 0, "--camera", small) as service:
            service.line_with("granted")
            time.sleep(3)
            yield alone(f"All in one, {install}", [peak_megabytes(service.process.pid)], "MB", 400)
            if install == "plain":
                yield alone("All in one, CPU with no frames coming", [_idle_percent(service)], "% of a core")
    for name, clip, smallest in (("640×480", small, 48), ("1080p", large, 48), ("1080p", large, 96)):
        home = bench.site("plain")
        sites.facegate(home, "cameras", "set", "Front door camera", "--smallest-face", smallest)
        with recognizer_process(home), sites.Service(home, "camera", "--camera", clip) as node:
            sites.wait_for(lambda home=home: "granted" in sites.facegate(home, "events").stdout)
            time.sleep(3)
            yield alone(
                f"A camera node, {name}, faces from {smallest} pixels",
                [peak_megabytes(node.process.pid)],
                "MB",
                150,
            )


def _idle_percent(service):
    process = psutil.Process(service.process.pid)
    time.sleep(1)
    return process.cpu_percent(IDLE_SECONDS)
