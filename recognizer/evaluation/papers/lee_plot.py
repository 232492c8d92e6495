"""Draws how back-propagation and Levenberg–Marquardt converge, and how they fare as people are added."""

from pathlib import Path

from matplotlib.figure import Figure

from recognizer.evaluation.papers.lee import BY_PEOPLE, TRAINERS, USUAL_PEOPLE, LeeResults

_COLUMN_NAMES = {"published": "paper", "literal": "literal", "built_in": "built-in"}


def save_plot(outcome: LeeResults, path: Path) -> None:
    figure = Figure(figsize=(13, 4), layout="constrained")
    *convergence, by_people = figure.subplots(1, 3)
    for axes, (column, curves) in zip(convergence, outcome.errors.items(), strict=True):
        for name, errors in curves.items():
            axes.loglog(range(1, len(errors)), errors[1:], marker="o" if name == "L-M" else "", label=name)
        title = f"Convergence with {USUAL_PEOPLE} people, {_COLUMN_NAMES[column]}"
        axes.set(title=title, xlabel="step", ylabel="mean squared error in training")
        axes.legend(loc="upper right")
    for number, (figures, name) in enumerate(_COLUMN_NAMES.items()):
        for trainer, line in zip(TRAINERS, ("--", "-"), strict=True):
            right = [getattr(row, figures) for row in outcome.tables[0].rows if row.label.startswith(trainer)]
            by_people.plot(list(BY_PEOPLE), right, f"C{number}.{line}", label=f"{name}, {trainer}")
    by_people.set(title="Test photos named rightly", xlabel="people", ylabel="%")
    by_people.legend()
    figure.savefig(path, dpi=90)
