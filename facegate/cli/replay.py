"""Plays clips through a door's decision, without touching a lock or the log."""

from functools import partial
from pathlib import Path

import click

from facegate.cli.identify import figures_in_words, files_in, paths_argument
from facegate.cli.output import current_store, emit, json_option, progress
from facegate.replay import Replayer
from recognizer.site import Recognition
from shared.counting import counted
from shared.cues import Movement
from shared.parallel import in_order
from shared.store.site.doors import pick_door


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
    files, store = files_in(paths), current_store()
    at_door = None if door is None else pick_door(store, door)
    replayer = partial(Replayer, store.home, Recognition.load(store), not no_liveness, at_door)
    clips = zip(files, in_order(replayer, Replayer.replay, files), strict=True)
    for file, decisions in progress(clips, "Replaying", len(files)):
        for line in decisions:
            said = ", ".join(
                filter(None, ["granted" if line["granted"] else "denied", line["person"], line["reason"]])
            )
            figures = figures_in_words(
                line["score"], line["omega"], None if line["person"] else line["candidate"]
            )
            frames = f" after {counted(line['frames'], 'frame')}" if line["frames"] else ""
            told = {} if line["liveness"] == "live" else line["cues"]
            cues = "".join(f"; {cue}: {words}" for cue, words in told.items() if words != Movement.UNWATCHED)
            emit(as_json, {"file": str(file), **line}, f"{file}: {said}{figures}{frames}{cues}")
