"""Reruns the experiments of the three papers."""

import os
import textwrap
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import click

from facegate.cli.output import emit, emit_table, json_option, progress
from recognizer.evaluation.papers import lee, sharma, yoo
from recognizer.evaluation.papers.faces import Faces, orl_faces
from recognizer.evaluation.papers.tables import Table
from recognizer.evaluation.papers.yale import read_yale
from shared.errors import Refusal

PAPERS = {
    "sharma": "Sharma and Patterh (2015)",
    "lee": "Lee (2013)",
    "yoo": "Yoo, Oh and Pedrycz (2015)",
}
DECIMALS = {"%": 1, "points": 1, "dB": 1, "fraction": 4, "steps": 0}


@click.command()
@click.option("--paper", type=click.Choice(list(PAPERS), case_sensitive=False), help="Only this paper.")
@click.option(
    "--yale", metavar="FOLDER", type=click.Path(path_type=Path), help="The Yale faces, for Yoo's first table."
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    default="facegate-lee.png",
    show_default=True,
    help="Where Lee's plot goes: a PNG, SVG or PDF file.",
)
@json_option
def reproduce(paper: str | None, yale: Path | None, plot: Path, as_json: bool) -> None:
    """Rerun the papers' experiments.

    Each table has three columns: the paper's figure, its method taken literally (pixels, and their PCA scores
    straight into the network), and the same method and split on Facegate's built-in features.
    """
    from recognizer.evaluation.papers.lee_plot import save_plot

    papers = [paper] if paper else list(PAPERS)
    # What the user named is checked before the minutes of work.
    yale_faces = Faces.by_person(read_yale(yale)) if yale and "yoo" in papers else None
    if "lee" in papers:
        _check_plot(plot)

    if "sharma" in papers:
        _show("sharma", sharma.reproduce(orl_faces(), progress), as_json)
    if "lee" in papers:
        outcome = lee.reproduce(orl_faces(), progress)
        _show("lee", outcome.tables, as_json)
        save_plot(outcome, plot)
        click.echo(f"Lee's plot is in {click.format_filename(plot)}", err=True)
    if "yoo" in papers:
        if yale_faces:
            _show("yoo", yoo.on_yale(yale_faces, progress), as_json)
        else:
            click.echo("The Yale table is left out: name the folder of its photos with --yale.", err=True)
        _show("yoo", yoo.with_occlusions(orl_faces(), progress), as_json)


def _check_plot(plot: Path) -> None:
    if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise Refusal(f"the plot cannot be saved as {plot}: end its name in .png, .svg or .pdf")
    if not (plot.parent.is_dir() and os.access(plot if plot.exists() else plot.parent, os.W_OK)):
        raise Refusal(f"the plot cannot be written to {plot.absolute()}: name another file with --plot")


def _show(paper: str, tables: Iterable["Table"], as_json: bool) -> None:
    for table in tables:
        if as_json:
            about = {"paper": paper, "table": table.name, "unit": table.unit}
            emit_table(True, [about | asdict(row) for row in table.rows])
            continue
        emit(False, {}, textwrap.fill(f"{PAPERS[paper]}. {table.title}", 100) + "\n")
        rows = []
        for row in table.rows:
            figures = {"paper": row.published, "literal": row.literal, "built-in": row.built_in}
            cells = {
                name: "–" if x is None else f"{x:z.{DECIMALS[table.unit]}f}" for name, x in figures.items()
            }
            rows.append({table.unit: row.label} | cells)
        emit_table(False, rows)
        click.echo()
