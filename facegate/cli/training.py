"""Retraining, rolling back, and the learned models."""

import sys
from typing import get_args

import click
import msgspec
from tqdm import tqdm

from facegate.cli.output import COMMAND_LINE, current_store, emit, give_way_to_doors, json_option
from recognizer.site import Recognition, site_model
from recognizer.training.job import train_now
from shared.errors import Refusal
from shared.methods import Method
from shared.operations.models import roll_back
from shared.store.site.models import all_models
from shared.store.site.settings import read_site
from shared.vision.model_files import download_models, feature_set_of


@click.command()
@click.option(
    "--method", type=click.Choice(get_args(Method), case_sensitive=False), help="Switch to this network."
)
@json_option
def train(method: Method | None, as_json: bool) -> None:
    """Retrain now, as every night. A worse model never goes live."""
    store = current_store()
    give_way_to_doors(store.home)
    with tqdm(total=1.0, bar_format="{l_bar}{bar}|", leave=False, disable=not sys.stderr.isatty()) as bar:

        def show(done: float, step: str) -> None:
            bar.n = done
            bar.set_description(step)

        run = train_now(store, method, COMMAND_LINE, show)
    in_use = site_model(store).method
    if method and method != in_use:
        raise Refusal(f"the door stays with {in_use}. {run.verdict}")
    emit(as_json, msgspec.to_builtins(run), run.verdict)


@click.command()
@click.argument("model", type=click.IntRange(min=0, max=2**53), required=False)
@json_option
def rollback(model: int | None, as_json: bool) -> None:
    """Go back to the model before this one, or to MODEL (0: shipped)."""
    store = current_store()
    model = roll_back(store, COMMAND_LINE, model)
    pause = (
        " Nightly retraining is paused until `facegate train`." if read_site(store).retraining_paused else ""
    )
    emit(as_json, {"model": model}, f"{_name_of(model).capitalize()} is in use.{pause}")


@click.command()
@json_option
def models(as_json: bool) -> None:
    """Show what recognition uses, and fetch the learned models."""
    store = current_store()
    folder, note = store.home.models_folder, ""
    if read_site(store).features == "built-in":
        note = "The site is set to the built-in features. To change that: facegate set features learned"
    elif not store.home.models_are_given:
        try:
            download_models(folder)
        except Refusal as refusal:
            raise Refusal(
                f"{refusal}. With no internet, copy the three model files into {folder}"
            ) from refusal
    recognition = Recognition.load(store)
    if not recognition.models and not note:
        note = (
            "FACEGATE_MODELS is set, so nothing is downloaded: copy the three model files into that folder."
        )
    files = [file.name for file in vars(recognition.models).values()] if recognition.models else []
    record = {
        "features": feature_set_of(recognition.models),
        "folder": str(folder),
        "files": files,
        "engine": "openvino" if recognition.models else None,
        "model": recognition.model_id,
        "method": recognition.method,
        "people": recognition.matcher.people,
        "omega": recognition.matcher.omega,
        "stored_models": [stored.id for stored in all_models(store)],
    }
    lines = [
        f"Features  {record['features']}" + ("" if recognition.models else ", no liveness check"),
        f"Folder    {folder}",
        *(f"          {file}, SHA-256 checked" for file in files),
        f"Scorer    {recognition.method}, {_name_of(recognition.model_id)}",
        f"ω         {recognition.matcher.omega:.3f}, for {recognition.matcher.people} enrolled",
        note,
    ]
    emit(as_json, record, "\n".join(filter(None, lines)))


def _name_of(model: int) -> str:
    return f"model {model}" if model else "the shipped model"
