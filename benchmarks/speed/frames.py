"""CPU time for frames that are decoded already. Everyone has a turn on each clip before the next."""

import itertools
from collections import defaultdict
from functools import partial

import cv2
import numpy as np

from benchmarks.speed.bench import cpu_milliseconds
from benchmarks.speed.peers import FaceRecognition, Lbph
from benchmarks.speed.pipeline import Pipeline
from benchmarks.speed.rows import compared
from camera_node.camera.sources import clip_frames


class Clip(list):
    """Frames with their seconds, and the doorway that the camera saw before them."""

    def __init__(self, frames, doorway):
        super().__init__(frames)
        self.doorway = doorway


def at_the_door(bench, clips):
    return (Clip(clip, bench.doorway_of(clip)) for clip in clips)


def in_turn(contenders, clips):
    """Each contender's figure for each clip. The first clip is played twice, to warm everyone up."""
    figures = defaultdict(list)
    for clip in clips:
        for name, contender in contenders.items():
            if name not in figures:
                contender(Clip(clip[:5], clip.doorway))
            figures[name].append(contender(clip))
    return figures


def peer_per_frame(peer, clip, every=1):
    """A frame in which a peer misses the face counts all the same, to its advantage."""
    frames = [frame for _, frame in clip[::every]]
    return cpu_milliseconds(lambda: [peer(frame) for frame in frames])[0] / len(frames)


def per_described_frame(pipeline, clip):
    milliseconds, described = cpu_milliseconds(pipeline.play, pipeline.watcher_of(clip.doorway), clip, True)
    return milliseconds / max(described, 1)


def per_clip(pipeline, clip):
    return cpu_milliseconds(pipeline.play, pipeline.watcher_of(clip.doorway), clip)[0]


def per_frame(pipeline, clip):
    return per_clip(pipeline, clip) / len(clip)


def whole_frames(bench):
    contenders = {
        one: partial(per_described_frame, Pipeline(bench.site(one))) for one in ("learned", "built-in")
    }
    contenders |= {
        "the reference": partial(peer_per_frame, bench.reference()),
        "the reference detecting at half size": partial(peer_per_frame, bench.reference(0.5)),
        "AdaBoost with LBPH": partial(peer_per_frame, Lbph(bench)),
        "the same, following the last box": partial(peer_per_frame, Lbph(bench, following=True)),
    }
    if FaceRecognition.installed:
        contenders["face_recognition"] = partial(peer_per_frame, FaceRecognition(bench), every=6)
    figures = in_turn(contenders, at_the_door(bench, bench.clips("live", every=2)))
    for ours, theirs, most in (
        ("learned", "the reference detecting at half size", 0.5),
        ("learned", "the reference", None),
        ("learned", "face_recognition", 0.1),
        ("built-in", "AdaBoost with LBPH", 0.5),
        ("built-in", "the same, following the last box", None),
    ):
        measure = f"A frame, {ours}, against {theirs}"
        if theirs in figures:
            yield compared(measure, figures[ours], figures[theirs], most)
        else:
            yield {"measure": measure, "target": "not installed"}


def whole_visits(bench):
    reference = bench.reference(0.5)
    contenders = {
        "ours": partial(per_clip, Pipeline(bench.site())),
        "reference": lambda clip: len(clip) * peer_per_frame(reference, clip, every=3),
    }
    for who, clips in (
        ("an enrolled person", bench.clips("live")),
        ("a stranger", itertools.islice(bench.clips("strangers"), 6)),
        ("a printed photo", itertools.islice(bench.clips("prints", every=3), 6)),
    ):
        figures = in_turn(contenders, at_the_door(bench, clips))
        yield compared(f"3 seconds of {who}", figures["ours"], figures["reference"])


def empty_scene(bench):
    reference, room = bench.reference(), bench.data / "video/mostly-empty-room.mp4"
    contenders = {one: partial(per_frame, Pipeline(bench.site(one))) for one in ("learned", "built-in")}
    contenders["reference"] = partial(peer_per_frame, reference, every=20)
    frames = clip_frames(room)
    stretches = iter(lambda: list(itertools.islice(frames, 100)), [])
    faceless = (one for one in stretches if len(one) == 100 and not any(reference(f) for _, f in one[::5]))
    first = next(clip_frames(room))[1]
    for scene, clips, with_target in (
        ("an empty room", _with_noise(first), ("learned", "built-in")),
        ("an empty room, 1080p", _with_noise(cv2.resize(first, (1920, 1080))), ("learned", "built-in")),
        ("a room with people passing far off", faceless, ("learned",)),
    ):
        figures = in_turn(contenders, (Clip(clip, clip[0][1]) for clip in clips))
        for features in ("learned", "built-in"):
            most = 0.05 if features in with_target else None
            yield compared(f"A frame of {scene}, {features}", figures[features], figures["reference"], most)


def _with_noise(picture):
    """Three clips of 16 seconds, in which only the sensor's noise changes."""
    noise = np.random.default_rng(0)
    noisy = [cv2.add(picture, noise.integers(0, 8, picture.shape, np.uint8)) for _ in range(5)]
    return [[(number / 10, noisy[number % 5]) for number in range(160)]] * 3
