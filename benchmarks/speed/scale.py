"""Sites of 100, 1,000 and 10,000 synthetic people, beside the six real ones of the door clips."""

import subprocess
import sys
from functools import partial

import numpy as np

from benchmarks.speed.bench import command_cost, cost_of
from benchmarks.speed.frames import at_the_door, in_turn, per_described_frame
from benchmarks.speed.latency import Traffic, compared_delays, recognizer_process, slow_end
from benchmarks.speed.pipeline import Pipeline
from benchmarks.speed.rows import alone, compared


def enrol_crowd(bench, home, count):
    """The cost from when the synthetic people's models are read."""
    line = [sys.executable, "-m", "benchmarks.speed.crowd", home, bench.data / "lfw-test/strangers", count]
    with subprocess.Popen(list(map(str, line)), stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        cost = cost_of(child)
    bench.crowds[count] = home
    return cost


def crowded_site(bench, count):
    bench.use()
    if count not in bench.crowds:
        enrol_crowd(bench, bench.site(), count)
    return bench.crowds[count]


def grow(bench, count):
    """Enrols and retrains while the doors are in use. Each step's delays at the door, and its cost."""
    home = bench.site()
    traffic = Traffic(bench, home)
    with recognizer_process(home), traffic.flowing():
        steps = {
            "nothing": (traffic.next_delays(30 if count > 1000 else 0), None),
            "enrolling": traffic.during(lambda _: enrol_crowd(bench, home, count)),
            "retraining": traffic.during(lambda _: command_cost(home, "train")),
        }
        if count > 1000:
            folders = (bench.data / name for name in ("lfw-test/enroll", "lfw-test/probes", "london"))
            photos = ["enroll", *folders, "--consent", "benchmark"]
            steps["enrolling real photos"] = traffic.during(lambda _: command_cost(home, *photos))
    return steps


def rows(bench):
    few, many = grow(bench, 1000), grow(bench, 10_000)
    for step in ("enrolling", "retraining"):
        costs = many[step][1], few[step][1]
        measure = f"{step.capitalize()} 10,000 people, against 1,000"
        yield compared(measure, [costs[0].seconds], [costs[1].seconds], 12, "s")
        yield alone(f"{step.capitalize()} 10,000 people, memory", [costs[0].megabytes], "MB", 2000)
    calm = slow_end(many.pop("nothing")[0])
    for step, (delays, _) in many.items():
        measure = f"Frame to lock, 95th percentile, while {step} ({len(delays)} grants)"
        yield compared_delays(measure, np.array_split(delays, min(3, len(delays))), calm)

    homes = {count: crowded_site(bench, count) for count in (100, 10_000)}
    contenders = {count: partial(per_described_frame, Pipeline(home)) for count, home in homes.items()}
    figures = in_turn(contenders, at_the_door(bench, bench.clips("live", every=5)))
    yield compared("A frame, 10,000 people against 100", figures[10_000], figures[100], 1.25)
