"""Measures recognition on the user's own photos, and liveness on their own clips."""

from functools import partial
from pathlib import Path

import click

from facegate.cli.output import current_store, emit, emit_table, json_option, printable, progress
from facegate.replay import ClipPlayer, camera_at, first_door
from recognizer.describe.photo import PhotoReader
from recognizer.evaluation import evaluate as measuring
from recognizer.evaluation.evaluate_folder import ROLES, folders_in, plan_for
from recognizer.evaluation.presentations import (
    LIVE,
    LivenessRates,
    Presentation,
    clips_by_kind,
    presentation_of,
)
from recognizer.evaluation.report import heading_of, notes_on, row_of, table_of
from recognizer.match.match import Match
from recognizer.site import site_model, site_models
from shared.errors import Refusal
from shared.home import write_private
from shared.parallel import in_order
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
    """Measure misses and false grants on your own photos, or liveness on your own clips.

    FOLDER holds enroll/, probes/ and strangers/, or just a folder per person, of whom a quarter at a time
    are left out as strangers. It uses the site's model and false-grant target, and enrols nobody.

    For liveness, FOLDER holds live/ and a folder for each kind of attack, with clips that begin with the
    empty doorway.
    """
    clips = clips_by_kind(folder)
    has_photos = not clips or any(ROLES.get(one.name.lower()) == "probes" for one in folders_in(folder))
    if has_photos:
        _evaluate_photos(folder, html, compare, as_json)
    elif html or compare:
        raise Refusal("--html and --compare are for photos, and this folder holds clips")
    if clips:
        _evaluate_clips(clips, as_json)


def _evaluate_clips(clips: dict[str, list[Path]], as_json: bool) -> None:
    store = current_store()
    models, camera = site_models(store), camera_at(store, first_door(store))
    if models is None:
        raise Refusal("liveness needs the learned models: run `facegate models`")

    def judge(player: ClipPlayer, clip: Path) -> Presentation:
        try:
            conclusions = [moment.conclusion for moment in player.play(clip, camera)]
        except Refusal as refusal:
            return Presentation(unusable=str(refusal))
        return presentation_of(conclusions, is_live=clip in clips[LIVE])

    files = [clip for kind in clips.values() for clip in kind]
    # Every face is taken for an enrolled one, so that only liveness can stop it.
    player = partial(ClipPlayer, models, lambda _: Match(0, 1.0, 0.0, accepted=True), True)
    judged = dict(zip(files, progress(in_order(player, judge, files), "Replaying", len(files)), strict=True))
    rates = LivenessRates.of({kind: [judged[clip] for clip in clips[kind]] for kind in clips})
    unusable = {clip: one.unusable for clip, one in judged.items() if one.unusable}
    if as_json:
        emit(True, rates.as_record() | {"unusable": _causes(unusable)}, "")
    else:
        emit_table(False, [row_of(title, rate) for title, rate in rates.titled().items()])
        click.echo("\nEach trial is one clip. Its face is taken as recognized, so only liveness can stop it.")
        _name_files(unusable)


def _evaluate_photos(folder: Path, html: Path | None, compare: bool, as_json: bool) -> None:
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
        for evaluation in evaluations:
            emit(True, evaluation.as_record() | {"unusable": _causes(unusable)}, "")
    else:
        for evaluation in evaluations:
            click.echo(heading_of(evaluation) + "\n")
            emit_table(False, table_of(evaluation))
            click.echo()
        click.echo("\n".join(notes_on(evaluations)))
        _name_files(unusable)


def _causes(unusable: dict[Path, str]) -> list[dict[str, object]]:
    return [{"file": file, "reason": cause} for file, cause in unusable.items()]


def _name_files(unusable: dict[Path, str]) -> None:
    for file, cause in list(unusable.items())[:_FILES_NAMED]:
        click.echo(printable(f"Not used: {file}: {cause}"))
    if len(unusable) > _FILES_NAMED:
        click.echo(f"And {len(unusable) - _FILES_NAMED:,} more files, which --json names.")
