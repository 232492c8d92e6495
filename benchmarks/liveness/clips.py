"""Writes the benchmark's clips, as GROUP/KIND/PERSON/NAME.mp4. A group that is there already is kept."""

import importlib.util
import subprocess
import sys
import zlib
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from types import ModuleType

import numpy as np

from benchmarks.liveness.scripts import ATTACKS, VISITS
from benchmarks.liveness.stage import FRAMES_PER_SECOND, Image, Recording, seconds_of

# Each is an FFmpeg filter, with the kinds of recorded clip that it is put on.
FILTERS = {
    "warm": ("colorchannelmixer=rr=1.1:bb=.65", ("live", "prints")),
    "dim": ("colorchannelmixer=rr=.3:gg=.3:bb=.3,noise=alls=8:allf=t", ("live", "prints", "cut-out")),
    "amber": ("colorchannelmixer=rr=1.15:gg=.85:bb=.45", ("live", "prints")),
    "blue": ("colorchannelmixer=rr=.7:bb=1.15", ("live", "prints")),
    "green": ("colorchannelmixer=rr=.8:bb=.75", ("live", "prints")),
    "grey": ("hue=s=0,noise=c0s=6:c0f=t", ("live",)),
    "slow": ("scale=320:240,fps=2", ("live", "prints", "full-screen", "tablet", "stand", "cut-out")),
}
GROUPS = "recorded", *FILTERS, "small", "visits", "attacks"
EVERY = 6  # of the live recordings, each sixth one is staged
_ENCODING = ["-threads", "1", "-preset", "veryfast", "-crf", "20", "-pix_fmt", "yuv420p"]


def make_group(group: str, shared: Path, out: Path) -> Path:
    folder, unfinished = out / group, out / f"{group}.unfinished"
    if folder.exists():
        return folder
    if group == "recorded":
        subprocess.run(
            [sys.executable, shared / "tools/door_clips.py", shared / "data/door", unfinished], check=True
        )
    elif group in FILTERS:
        _filter(make_group("recorded", shared, out), *FILTERS[group], unfinished)
    elif group == "small":
        tool = door_tool(shared)
        for clip in sorted(shared.glob("data/video/small-face-*")):
            frames = tool.frames_of(clip)
            tool.write(
                unfinished / "live" / clip.stem[-2] / f"{clip.stem}.mp4", tool.emptied(frames[-1]), frames, 30
            )
    else:
        _stage(group, shared, unfinished)
    return unfinished.rename(folder)


def door_tool(shared: Path) -> ModuleType:
    """The data set's own script, which finds a person's outline and paints them out."""
    found = importlib.util.spec_from_file_location("door_clips", shared / "tools/door_clips.py")
    assert found
    assert found.loader
    found.loader.exec_module(module := importlib.util.module_from_spec(found))
    return module


def _filter(source: Path, graph: str, kinds: Iterable[str], out: Path) -> None:
    for clip in chain.from_iterable(source.glob(f"{kind}/*/*") for kind in kinds):
        (target := out / clip.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", "-i", clip, "-vf", graph, *_ENCODING, target], check=True
        )


def _stage(group: str, shared: Path, out: Path) -> None:
    tool, clips = door_tool(shared), sorted(shared.glob("data/door/live/*/*"))[::EVERY]
    recordings = [_recording_of(tool, clip) for clip in clips]
    for script in VISITS if group == "visits" else ATTACKS:
        for number, clip in enumerate(clips):
            name = Path(script.__name__.replace("_", "-"), clip.parent.name, clip.name)
            random = np.random.default_rng(zlib.crc32(bytes(name)))
            others = [
                one for one, path in zip(recordings, clips, strict=True) if path.name[:4] != clip.name[:4]
            ]
            scene, frames = script(recordings[number], others[random.integers(len(others))], random)
            _write(chain(seconds_of(scene, 3), frames), out / name)


def _recording_of(tool: ModuleType, clip: Path) -> Recording:
    frames = tool.frames_of(clip)
    faces = [tuple(tool.nearest_face(frame).tolist()) for frame in frames]
    scene, outline = tool.emptied(frames[-1]), tool.outline(frames[0])
    return Recording(np.float32(scene), list(np.array(frames, np.float32)), faces, outline.astype(np.float32))  # type: ignore[arg-type]


def _write(frames: Iterable[Image], clip: Path) -> None:
    """Adds a sensor's noise. A picture that is held is written once a second, to keep long clips quick."""
    clip.parent.mkdir(parents=True, exist_ok=True)
    command = ["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "640x480"]
    command += ["-r", str(FRAMES_PER_SECOND), "-i", "-", "-fps_mode", "vfr", *_ENCODING]
    command += ["-vf", "mpdecimate=hi=1:lo=1:max=9,format=yuv420p,noise=alls=3:allf=t", str(clip)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        last, content = None, b""
        for frame in frames:
            if frame is not last:
                last, content = frame, np.clip(frame, 0, 255).astype(np.uint8).tobytes()
            encoder.stdin.write(content)
    if encoder.returncode:
        sys.exit(f"FFmpeg could not write {clip}")
