"""All that a camera node and the recognizer compute for a frame, on one thread and without the broker."""

import os
from collections import defaultdict

from camera_node.camera.picture_check import PictureCheck
from camera_node.camera.watcher import Watcher
from recognizer.describe.describer import Describer
from recognizer.site import Recognition
from recognizer.visit.sight import Sight
from recognizer.visit.visit import Visit
from shared.home import Home
from shared.messages.freshness import Freshness
from shared.messages.node import Face, FromNode, ToNode, Verdict
from shared.messages.sealing import decoder_of, seal, unseal
from shared.store.opening import open_store
from shared.vision.detect import open_detector
from shared.wiring import Camera

_UP, _DOWN = decoder_of(FromNode), decoder_of(ToNode)


class Pipeline:
    def __init__(self, home):
        with open_store(Home(home)) as store:
            recognition = Recognition.load(store)
        self._matcher = recognition.matcher
        self._detector, self._describer = open_detector(recognition.models), Describer(recognition.models)
        self._key, self._freshness = os.urandom(32), Freshness()

    def watcher_of(self, doorway):
        """A camera that has learned its empty doorway, in the seconds before a clip begins."""
        watcher = Watcher(self._detector, Camera())
        for tenths in range(-30, 0):
            watcher.look(doorway, tenths / 10)
        return watcher

    def play(self, watcher, clip, every_frame=False):
        """How many frames had a face described. `every_frame` takes away the pauses of a real visit."""
        check, described = PictureCheck(), 0
        tracks = defaultdict(lambda: Visit(lambda _face, _now: 0.0))
        for now, frame in clip:
            check.state(frame, now)
            messages = [self._carried(message, _UP) for message in watcher.look(frame, now)]
            faces = [message for message in messages if isinstance(message, Face)]
            described += bool(faces)
            for face in faces:
                track, description = tracks[face.track], self._describer.describe(face.crop)
                track.observe(
                    Sight(face.crop, description, self._matcher.match(description), 0, now, face.position)
                )
                verdict = Verdict(face.track, 0.0 if every_frame else track.pause(now))
                watcher.take_verdict(self._carried(verdict, _DOWN), now)
        return described

    def _carried(self, message, decoder):
        sealed = seal(self._key, "topic", self._freshness.stamp(None, 0.0), message)
        return unseal(self._key, "topic", sealed, decoder).message
