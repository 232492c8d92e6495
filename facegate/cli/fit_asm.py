"""Rebuilds the active shape model, and measures one."""

from pathlib import Path

import click

from facegate.cli.output import emit, json_option, progress
from recognizer.describe.asm import SHIPPED_ASM, Asm
from recognizer.training import asm
from recognizer.training.asm_faces import fit_error, marked_faces
from shared.errors import Refusal
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("fit-asm")
@click.argument("table", type=EXISTING_FILE)
@click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="An .npz file."
)
def fit_asm(table: Path, output: Path) -> None:
    """Fit the active shape model to marked photos.

    TABLE is a CSV file with a header and rows of file,x0,y0,…,x67,y67.
    """
    if not output.parent.is_dir():
        raise Refusal(f"the folder {output.parent} does not exist")
    faces = [face for face in progress(marked_faces(table, open_detector(None)), "Reading") if face]
    model = asm.fit_asm(faces, lambda steps: progress(steps, "Fitting"))
    model.save(output)
    click.echo(f"Fitted {len(model.shapes.modes)} modes to {len(faces):,} faces.")


@click.command("measure-asm")
@click.argument("table", type=EXISTING_FILE)
@click.option("--model", type=EXISTING_FILE, help="A file from fit-asm. Default: the shipped model.")
@click.option("--models", type=click.Path(exists=True, file_okay=False, path_type=Path), metavar="FOLDER",
              help="The learned models, to start from YuNet and not from AdaBoost.")  # fmt: skip
@json_option
def measure_asm(table: Path, model: Path | None, models: Path | None, as_json: bool) -> None:
    """Measure the active shape model's error on marked photos."""
    files = find_models(models) if models else None
    if models and not files:
        raise Refusal(f"{models} holds no models")
    asm = Asm.load(model or SHIPPED_ASM)
    faces = list(progress(marked_faces(table, open_detector(files)), "Reading"))
    errors = [fit_error(asm, face) for face in faces if face]
    if not errors:
        raise Refusal(f"no face was found where {table} marks one")
    mean, worst = sum(errors) / len(errors), max(errors)
    emit(
        as_json,
        {"photos": len(faces), "found": len(errors), "mean_error": mean, "worst_error": worst},
        f"Mean error {mean:.2%}, worst {worst:.1%}, on the {len(errors)} of {len(faces)} faces found.",
    )
