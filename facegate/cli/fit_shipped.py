"""Rebuilds the matching parameters that ship in the package."""

from pathlib import Path

import click

from facegate.cli.output import progress
from recognizer.describe.photo import PhotoReader
from recognizer.match.model import FITTED
from recognizer.training import shipped
from shared.errors import Refusal
from shared.vision.model_files import find_models
from shared.vision.read import files_under

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("fit-shipped")
@click.argument("photos", type=FOLDER)
@click.option(
    "--models", type=FOLDER, envvar="FACEGATE_MODELS", required=True, help="The learned model files."
)
@click.option("--out", type=FOLDER, help="Where to write. Default: the package's recognizer/fitted.")
def fit_shipped(photos: Path, models: Path, out: Path | None) -> None:
    """Rebuild the shipped PCA, ANFIS and stranger tail.

    PHOTOS holds a folder for each person. Only statistics are written: no photo and no template.
    """
    model_files = find_models(models)
    if model_files is None:
        raise Refusal(f"{models} holds no learned models")
    files = files_under([photos])
    learned = shipped.describe_photos(PhotoReader(model_files), progress(files, "Learned features"))
    built_in = shipped.describe_photos(PhotoReader(None), progress(files, "Built-in features"))
    left_out = shipped.namesakes(learned)
    for name, faces in (("learned", learned), ("built-in", built_in)):
        click.echo(f"{name}: fitted on {shipped.fit_shipped(faces, left_out, out or FITTED)} faces")
