"""An evaluation as one HTML file that needs nothing else: table, charts and the worst cases."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from recognizer.describe.describer import surroundings_of
from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.evaluate import Evaluation, Trial
from recognizer.evaluation.evaluate_folder import Plan
from recognizer.evaluation.rates import trade_off
from recognizer.evaluation.report import heading_of, notes_on, table_of
from shared.errors import Refusal
from shared.vision.picture import encode_jpeg
from shared.vision.scaling import cut_square, square_around

_WORST = 8
_PORTRAIT_SIDE = 112
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:g}%")


def page_of(
    folder: Path,
    plan: Plan,
    evaluations: Sequence[Evaluation],
    passed_over: Mapping[Path, str],
    reader: PhotoReader,
) -> str:
    """Returns the page. Its histograms and worst cases are those of the first evaluation."""
    first = evaluations[0]
    enrolled = {name: files for fold in plan.folds for name, files in fold.enrolled.items()}

    def case(trial: Trial) -> dict[str, object]:
        photos = (file for file in enrolled.get(trial.candidate or "", []) if file not in passed_over)
        return {
            "trial": trial,
            "file": trial.file.relative_to(folder),
            "face": _portrait(trial.file, reader),
            "candidate_face": _portrait(next(photos, trial.file), reader),
        }

    strangers = sorted(first.strangers, key=lambda trial: -(trial.score or 0))
    probes = sorted((trial for trial in first.probes if trial.score is not None), key=_worst_probe_first)
    template = Path(__file__).with_name("report.html").read_text("utf-8")
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return pages.from_string(template).render(
        title=folder.resolve().name,
        tables=[(heading_of(evaluation), table_of(evaluation)) for evaluation in evaluations],
        notes=notes_on(evaluations),
        trade_off=_trade_off_chart(evaluations),
        histograms=_histograms(first),
        worst={
            "Strangers with the highest scores": [case(trial) for trial in _first_of_each(strangers)],
            "Enrolled people who fared worst": [case(trial) for trial in _first_of_each(probes)],
        },
        passed_over={file.relative_to(folder): cause for file, cause in passed_over.items()},
    )


def _worst_probe_first(trial: Trial) -> tuple[bool, float]:
    return not (trial.accepted and trial.candidate != trial.person), trial.own_score


def _first_of_each(trials: list[Trial]) -> list[Trial]:
    """Keeps one result for each photo, since a photo is tried in several folds."""
    by_file: dict[Path, Trial] = {}
    for trial in trials:
        by_file.setdefault(trial.file, trial)
    return list(by_file.values())[:_WORST]


def _portrait(file: Path, reader: PhotoReader) -> str:
    try:
        crop = reader.faces(file)[0]
    except Refusal:  # the file has changed since it was read
        return ""
    face = cut_square(surroundings_of(crop), square_around(crop.box, 1.3), _PORTRAIT_SIDE)
    return _data_url("image/jpeg", encode_jpeg(face))


def _trade_off_chart(evaluations: Sequence[Evaluation]) -> str:
    figure, axes = _chart("Strangers let in", "Misses")
    for evaluation in evaluations:
        curve = trade_off([trial.own_score for trial in evaluation.probes], evaluation.stranger_scores)
        (line,) = axes.step(*zip(*curve, strict=True), where="post", label=evaluation.method)
        rates = evaluation.rates()
        at_omega = [rates[name].share or 0.0 for name in ("false_grants", "misses")]
        axes.plot(*at_omega, "o", color=line.get_color(), clip_on=False, label=f"{evaluation.method} at ω")
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.5)  # logarithmic, but with room for zero
    axes.set(xlim=(0, 1), ylim=(0, max(0.02, axes.get_ylim()[1])))
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(_PERCENT)
    return _drawn(figure)


def _histograms(evaluation: Evaluation) -> str:
    figure, axes = _chart("Z of the best candidate", "Trials")
    own = [trial.own_score for trial in evaluation.probes if trial.own_score >= 0]
    edges = np.linspace(0, 1, 41).tolist()
    axes.hist(evaluation.stranger_scores, edges, color="tab:orange", alpha=0.7, label="strangers")
    axes.hist(own, edges, color="tab:blue", alpha=0.7, label="enrolled, rightly named")
    axes.axvline(evaluation.omega, color="black", linestyle="--", label="ω")
    axes.set_yscale("symlog", linthresh=1)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    return _drawn(figure)


def _chart(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.2, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure, axes


def _drawn(figure: Figure) -> str:
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg")
    return _data_url("image/svg+xml", drawing.getvalue())


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
