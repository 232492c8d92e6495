"""Measures recognition on the user's own photos."""

from pathlib import Path

import click

from facegate.cli.output import current_store, emit, emit_table, json_option, printable, progress
from recognizer.describe.photo import PhotoReader
from recognizer.evaluation import evaluate as measuring
from recognizer.evaluation.evaluate_folder import plan_for
from recognizer.evaluation.report import heading_of, notes_on, table_of
from recognizer.site import site_model, site_models
from shared.errors import Refusal
from shared.home import write_private
from shared.store.site.settings import read_site

_FILES_NAMED = 10


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a page with charts."
)
@click.option("--compare", is_flag=True, help="Compare anfis, prbf and fuzzy-rbf, before any site training.")
@json_option
def evaluate(folder: Path, html: Path | None, compare: bool, as_json: bool) -> None:
    """Measure misses and false grants on your own photos.

    FOLDER holds enroll/, probes/ and strangers/, or just a folder per person, of whom a quarter at a time
    are left out as strangers. The site lends its model and its false-grant target; nobody is added to it.
    """
    if html and not html.parent.is_dir():
        raise Refusal(f"the folder {html.parent} does not exist")
    plan = plan_for(folder)
    store = current_store()
    files = site_models(store)
    live = site_model(store)
    models = measuring.shipped_scorers(live.feature_set) if compare else [live]
    enrolment, door = measuring.read_photos(plan, files, lambda photos: progress(photos, "Reading"))
    target = read_site(store).false_grant_rate
    evaluations = [measuring.evaluate(plan, enrolment, door, model, target) for model in models]
    unusable = dict(sorted((plan.left_out | enrolment.unusable | door.unusable).items()))

    if html:
        from recognizer.evaluation.report_page import page_of

        page = page_of(folder, plan, evaluations, unusable, PhotoReader(files))
        write_private(html, page.encode(errors="replace"))
    if as_json:
        causes = [{"file": file, "reason": cause} for file, cause in unusable.items()]
        for evaluation in evaluations:
            emit(True, evaluation.as_record() | {"unusable": causes}, "")
    else:
        for evaluation in evaluations:
            click.echo(heading_of(evaluation) + "\n")
            emit_table(False, table_of(evaluation))
            click.echo()
        click.echo("\n".join(notes_on(evaluations)))
        _name_files(unusable)


def _name_files(unusable: dict[Path, str]) -> None:
    for file, cause in list(unusable.items())[:_FILES_NAMED]:
        click.echo(printable(f"Not used: {file}: {cause}"))
    if len(unusable) > _FILES_NAMED:
        click.echo(f"And {len(unusable) - _FILES_NAMED:,} more files, which --json and --html name.")
