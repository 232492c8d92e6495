"""Tries photos and clips against the enrolled people, without touching a lock or the log."""

from functools import partial
from pathlib import Path

import click

from facegate.cli.doors import find_door
from facegate.cli.output import current_store, emit, json_option, progress
from facegate.replay import Replayer
from recognizer.describe.photo import PhotoReader
from recognizer.dry_run import identification_of, match_photo
from recognizer.site import Recognition
from shared.counting import counted
from shared.cues import Movement
from shared.errors import Refusal
from shared.parallel import in_order
from shared.vision.read import files_under

paths_argument = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH..."
)


@click.command()
@paths_argument
@json_option
def identify(paths: tuple[Path, ...], as_json: bool) -> None:
    """Say who is in each photo, or folder of photos."""
    files, store = _files_in(paths), current_store()
    recognition = Recognition.load(store)
    matcher = recognition.matcher
    matches = in_order(
        partial(PhotoReader, recognition.models),
        lambda reader, file: match_photo(reader, matcher, file),
        files,
    )
    for file, found in progress(zip(files, matches, strict=True), "Identifying", len(files)):
        line = identification_of(store, found, matcher.omega)
        said = line["match"] or f"no match, {line['reason']}"
        figures = _figures(line["score"], line["omega"], None if line["match"] else line["candidate"])
        emit(as_json, {"file": str(file), **line}, f"{file}: {said}{figures}")


@click.command()
@paths_argument
@click.option("--no-liveness", is_flag=True, help="Decide on recognition and the door's rules alone.")
@click.option(
    "--door", help="Decide at this door, with its first camera's settings. Default: the first door."
)
@json_option
def replay(paths: tuple[Path, ...], no_liveness: bool, door: str | None, as_json: bool) -> None:
    """Play clips through a door's whole decision.

    The scene is learned from each clip's first second, so begin the clip with the empty doorway.
    """
    files, store = _files_in(paths), current_store()
    at_door = None if door is None else find_door(store, door)
    replayer = partial(Replayer, store.home, Recognition.load(store), not no_liveness, at_door)
    clips = zip(files, in_order(replayer, Replayer.replay, files), strict=True)
    for file, decisions in progress(clips, "Replaying", len(files)):
        for line in decisions:
            said = ", ".join(
                filter(None, ["granted" if line["granted"] else "denied", line["person"], line["reason"]])
            )
            figures = _figures(line["score"], line["omega"], None if line["person"] else line["candidate"])
            frames = f" after {counted(line['frames'], 'frame')}" if line["frames"] else ""
            told = {} if line["liveness"] == "live" else line["cues"]
            cues = "".join(f"; {cue}: {words}" for cue, words in told.items() if words != Movement.UNWATCHED)
            emit(as_json, {"file": str(file), **line}, f"{file}: {said}{figures}{frames}{cues}")


def _files_in(paths: tuple[Path, ...]) -> list[Path]:
    if not any(path.exists() for path in paths):
        raise Refusal(f"there is no file or folder {paths[0]}")
    if not (files := files_under(paths)):
        raise Refusal(f"there are no files in {', '.join(map(str, paths))}")
    return files


def _figures(score: float | None, omega: float, nearest: str | None) -> str:
    if score is None:
        return ""
    return f" ({f'nearest {nearest}, ' if nearest else ''}Z {score:.3f}, ω {omega:.3f})"
