"""Where the time of a fully processed frame goes."""

import pkgutil
import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

from benchmarks.speed.frames import at_the_door
from benchmarks.speed.pipeline import Pipeline

STAGES = {
    "SFace": ["recognizer.describe.learned.EmbeddingReader.embedding"],
    "Liveness: look": ["recognizer.liveness.look.LookReader.score"],
    "Liveness: scene and movement": [
        "camera_node.camera.scene.KnownScene.watch",
        "camera_node.camera.scene.KnownScene.placement",
        "recognizer.visit.attempt.Attempt._watch_movement",
    ],
    "Detection and tracking": ["camera_node.camera.tracker.Tracker.update"],
    "ASM and texture": ["recognizer.describe.asm.Asm.fit", "recognizer.describe.texture.TextureReader.read"],
    "Crop, JPEG and sealing": [
        "camera_node.camera.watcher.crop_face",
        "recognizer.describe.describer.surroundings_of",
        "benchmarks.speed.pipeline.Pipeline._carried",
    ],
    "PCA and ANFIS": ["recognizer.match.matcher.Matcher.match"],
}


def rows(bench):
    pipeline, seconds = Pipeline(bench.site()), Counter()
    clips = at_the_door(bench, bench.clips("live", every=3))
    plays = [(pipeline.watcher_of(clip.doorway), clip, True) for clip in clips]
    with ExitStack() as patches:
        for stage, names in STAGES.items():
            for name in names:
                patches.enter_context(patch(name, _timed(pkgutil.resolve_name(name), seconds, stage)))
        for play in plays:
            _timed(pipeline.play, seconds, "all")(*play)
    total = seconds.pop("all")
    for stage, spent in [*seconds.most_common(), ("The rest", total - seconds.total())]:
        yield {"measure": stage, "Facegate": f"{spent / total:.0%}"}


def _timed(function, seconds, stage):
    def timed(*arguments):
        began = time.process_time()
        outcome = function(*arguments)
        seconds[stage] += time.process_time() - began
        return outcome

    return timed
