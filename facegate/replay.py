"""Plays a clip through a camera's tracker and the recognizer's decision, joined directly."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from camera_node.camera.sources import clip_frames
from camera_node.camera.watcher import Watcher
from recognizer.describe.describer import Describer
from recognizer.describe.description import Description
from recognizer.dry_run import Decision, decision_of, no_decision, ruling_on
from recognizer.match.match import Match
from recognizer.site import Recognition
from recognizer.visit.sight import Sight
from recognizer.visit.visit import Conclusion, Visit
from shared.errors import Refusal
from shared.home import Home
from shared.messages.node import Face, Verdict
from shared.reasons import Result
from shared.store.database import Store
from shared.store.site.doors import Door, all_doors, all_nodes
from shared.vision.detect import open_detector
from shared.vision.model_files import ModelFiles
from shared.wiring import Camera


@dataclass(frozen=True)
class Moment:
    """A visit's conclusion, with the frames and the seconds of the clip since the face appeared."""

    track: int
    visit: Visit
    conclusion: Conclusion
    frames: int
    seconds: float


class ClipPlayer:
    """Plays clips, for one thread at a time. Each clip has its own scene, and no earlier failures."""

    def __init__(
        self, models: ModelFiles | None, match: Callable[[Description], Match], check_liveness: bool
    ) -> None:
        self._detector, self._describer = open_detector(models), Describer(models)
        self._match, self._check_liveness = match, check_liveness

    def play(self, clip: Path, camera: Camera) -> Iterator[Moment]:
        watcher, visits = Watcher(self._detector, camera), dict[int, tuple[Visit, int, float]]()
        number, now = 0, 0.0

        def moment_of(track: int, conclusion: Conclusion | None) -> Iterator[Moment]:
            visit, first_frame, began = visits[track]
            if conclusion and not conclusion.again:
                yield Moment(track, visit, conclusion, number - first_frame + 1, now - began)

        for number, (now, frame) in enumerate(clip_frames(clip, lambda: watcher.frame_gap)):
            for message in watcher.look(frame, now):
                if message.track not in visits:
                    visits[message.track] = Visit(lambda _face, _now: 0.0, self._check_liveness), number, now
                visit = visits[message.track][0]
                if isinstance(message, Face):
                    yield from moment_of(message.track, self._observe(visit, message, now))
                    watcher.take_verdict(Verdict(message.track, visit.pause(now)), now)
                else:
                    yield from moment_of(message.track, visit.end())
        for ended in watcher.finish():
            yield from moment_of(ended.track, visits[ended.track][0].end())

    def _observe(self, visit: Visit, face: Face, now: float) -> Conclusion | None:
        try:
            description = self._describer.describe(face.crop)
        except Refusal:
            return None
        return visit.observe(Sight(face.crop, description, self._match(description), 0, now, face.position))


@dataclass
class _Lines:
    """What is reported of one visit: each person whose case was settled, or else how it ended."""

    settled: list[Decision] = field(default_factory=list)
    unsettled: Decision | None = None

    def add(self, line: Decision, settled: bool) -> None:
        before = self.unsettled
        # An alarm outweighs the doubts and denials that follow it, and still shows beside a later grant.
        alarmed = before is not None and before["alarm"]
        if settled:
            self.settled.append(line | {"alarm": alarmed})
            self.unsettled = None
        elif not alarmed:
            self.unsettled = line

    def reported(self) -> list[Decision]:
        last = self.unsettled
        return [*self.settled, last] if last and (last["person"] or not self.settled) else self.settled


class Replayer:
    """Decides on clips as a door would, for one thread at a time."""

    def __init__(
        self, home: Home, recognition: Recognition, check_liveness: bool = True, door: Door | None = None
    ) -> None:
        self._home, self._door, self._omega = home, door, recognition.matcher.omega
        self._player = ClipPlayer(recognition.models, recognition.matcher.match, check_liveness)

    def replay(self, clip: Path) -> list[Decision]:
        """Gives a decision per visit, at the given or the first door. A clip with no visit gets the cause."""
        visits: dict[int, _Lines] = {}
        with Store(self._home) as store:
            door = self._door or first_door(store)
            try:
                for moment in self._player.play(clip, camera_at(store, door)):
                    conclusion = moment.conclusion
                    ruling = ruling_on(store, door, conclusion)
                    settled = conclusion.refusal is None and ruling.result is not Result.WAITING
                    if settled:
                        moment.visit.rearm_at(math.inf)
                    line = decision_of(store, conclusion, ruling, moment.frames, moment.seconds)
                    visits.setdefault(moment.track, _Lines()).add(line, settled)
            except Refusal as refusal:
                return [no_decision(self._omega, str(refusal))]
        decisions = [line for _, lines in sorted(visits.items()) for line in lines.reported()]
        return decisions or [no_decision(self._omega, "no face was seen")]


def first_door(store: Store) -> Door:
    doors = all_doors(store)
    if not doors:
        raise Refusal("there is no door: add one with `facegate door add`")
    return doors[0]


def camera_at(store: Store, door: Door) -> Camera:
    return next((node.camera for node in all_nodes(store, door.id)), Camera())
