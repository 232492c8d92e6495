"""The peak resident memory of the real commands while they watch an RTSP camera and let people in."""

import time

from benchmarks.speed.bench import peak_megabytes, program
from benchmarks.speed.latency import recognizer_process
from benchmarks.speed.rows import alone
from tests.support import rtsp, sites


def rows(bench):
    for name, size in (("640×480", (640, 480)), ("1080p", (1920, 1080))):
        port = sites.free_port()
        with rtsp.camera(program, bench.folder(), port, bench.film(size)):
            home = bench.site()
            yield alone(f"All in one, {name}", [_peak(home, port, "run", "--port", 0)], "MB", 400)
            with recognizer_process(home := bench.site()):
                yield alone(f"A camera node, {name}", [_peak(home, port, "camera")], "MB", 150)


def _peak(home, port, *command):
    with sites.Service(home, *command, "--camera", rtsp.url(port)) as service:
        sites.wait_for(lambda: "granted" in sites.facegate(home, "events").stdout)
        time.sleep(10)
        return peak_megabytes(service.process.pid)
