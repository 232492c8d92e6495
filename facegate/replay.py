"""Plays a clip through a camera's tracker and the recognizer's decision, joined directly."""

from dataclasses import dataclass, field
from pathlib import Path

from camera_node.camera.sources import clip_frames
from camera_node.camera.watcher import Watcher
from recognizer.describe.describer import Describer
from recognizer.dry_run import Decision, decision_of, no_decision
from recognizer.site import Recognition
from recognizer.visit.visit import Conclusion, Sight, Visit
from shared.errors import Refusal
from shared.home import Home
from shared.messages.node import Face, Verdict
from shared.store.database import Store
from shared.store.site.doors import all_doors, all_nodes
from shared.vision.detect import open_detector
from shared.wiring import Camera


@dataclass
class _Visit:
    track: Visit
    first_frame: int
    conclusions: list[tuple[Conclusion, int]] = field(default_factory=list)  # each with its count of frames

    def keep(self, conclusion: Conclusion | None, frame: int) -> None:
        if conclusion and not conclusion.again:
            self.conclusions.append((conclusion, frame - self.first_frame + 1))

    def outcomes(self) -> list[tuple[Conclusion, int]]:
        """Everyone who was recognized, or else the most serious denial, which comes last."""
        return [one for one in self.conclusions if one[0].refusal is None] or self.conclusions[-1:]


class Replayer:
    """For one thread at a time."""

    def __init__(self, home: Home, recognition: Recognition, check_liveness: bool = True) -> None:
        self._home, self._recognition, self._check_liveness = home, recognition, check_liveness
        self._detector = open_detector(recognition.models)
        self._describer = Describer(recognition.models)

    def replay(self, clip: Path) -> list[Decision]:
        """One decision per visit, at the first door. A clip with no visit gets one that says why."""
        omega = self._recognition.matcher.omega
        with Store(self._home) as store:
            door = next(iter(all_doors(store)), None)
            if door is None:
                raise Refusal("there is no door: add one with `facegate door add`")
            camera = next((node.camera for node in all_nodes(store, door.id)), Camera())
            try:
                visits = self._visits_in(clip, camera)
            except Refusal as refusal:
                return [no_decision(omega, str(refusal))]
            decisions = [
                decision_of(store, door, conclusion, frames, self._check_liveness)
                for visit in visits
                for conclusion, frames in visit.outcomes()
            ]
        return decisions or [no_decision(omega, "no face was seen")]

    def _visits_in(self, clip: Path, camera: Camera) -> list[_Visit]:
        watcher, visits, number = Watcher(self._detector, camera), dict[int, _Visit](), 0
        for number, (now, frame) in enumerate(clip_frames(clip)):
            for message in watcher.look(frame, now):
                # Each clip stands on its own, so no earlier failure slows it.
                fresh = _Visit(Visit(lambda _face, _now: 0.0, self._check_liveness), number)
                visit = visits.setdefault(message.track, fresh)
                if isinstance(message, Face):
                    visit.keep(self._observe(visit.track, message, now), number)
                    watcher.heed(Verdict(message.track, visit.track.pause(now)), now)
                else:
                    visit.keep(visit.track.end(), number)
        for ended in watcher.finish():
            if ended.track in visits:
                visits[ended.track].keep(visits[ended.track].track.end(), number)
        return list(visits.values())

    def _observe(self, track: Visit, face: Face, now: float) -> Conclusion | None:
        try:
            description = self._describer.describe(face.crop)
        except Refusal:
            return None
        match = self._recognition.matcher.match(description)
        return track.observe(Sight(face.crop, description, match, self._recognition.model_id, now))
