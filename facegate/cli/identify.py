"""Tries photos against the enrolled people, without touching a lock or the log."""

from functools import partial
from pathlib import Path

import click

from facegate.cli.output import current_store, emit, json_option, progress
from recognizer.describe.photo import PhotoReader
from recognizer.identification import identification_of, match_photo
from recognizer.site import Recognition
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
    files, store = files_in(paths), current_store()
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
        figures = figures_in_words(line["score"], line["omega"], None if line["match"] else line["candidate"])
        emit(as_json, {"file": str(file), **line}, f"{file}: {said}{figures}")


def files_in(paths: tuple[Path, ...]) -> list[Path]:
    if not any(path.exists() for path in paths):
        raise Refusal(f"there is no file or folder {paths[0]}")
    if not (files := files_under(paths)):
        raise Refusal(f"there are no files in {', '.join(map(str, paths))}")
    return files


def figures_in_words(score: float | None, omega: float, nearest: str | None) -> str:
    if score is None:
        return ""
    return f" ({f'nearest {nearest}, ' if nearest else ''}Z {score:.3f}, ω {omega:.3f})"
