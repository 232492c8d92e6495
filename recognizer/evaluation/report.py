"""An evaluation in words: the same table and notes for the terminal and for the page."""

from collections.abc import Sequence

from recognizer.evaluation.evaluate import STRANGER_SHARES, Evaluation
from recognizer.evaluation.rates import Rate

_TITLES = {
    "false_grants": "Strangers let in at ω",
    "misses": "Misses at ω",
    "no_face": "… with no usable face",
    "wrong_names": "… let in under a wrong name",
    **{
        f"misses_at_{share:g}": f"Misses if {100 * share:g}% of strangers got in" for share in STRANGER_SHARES
    },
}


def heading_of(evaluation: Evaluation) -> str:
    fewest, most, folds = min(evaluation.people), max(evaluation.people), len(evaluation.people)
    people = f"{fewest:,}" if fewest == most else f"{fewest:,}–{most:,}"
    return (
        f"{evaluation.method}, {evaluation.feature_set} features, {people} enrolled"
        + (f" in each of {folds} folds" if folds > 1 else "")
        + f": ω = {evaluation.omega:.3f} for 1 stranger in {round(1 / evaluation.false_grant_rate):,}"
    )


def table_of(evaluation: Evaluation) -> list[dict[str, str]]:
    rates = evaluation.rates()
    return [row_of(title, rates[name]) for name, title in _TITLES.items()]


def row_of(title: str, rate: Rate) -> dict[str, str]:
    low, high = rate.interval
    return {
        "measure": title,
        "count": f"{rate.count:,} of {rate.total:,}",
        "rate": f"{rate.share:.2%}" if rate.total else "",
        "95% interval": f"{low:.2%} to {high:.2%}",
    }


def notes_on(evaluations: Sequence[Evaluation]) -> list[str]:
    first = evaluations[0]
    notes = ["Each trial is one photo. A door also needs several frames, liveness and its rules."]
    # With none let in, the interval's upper end is about 3.7 divided by the number of trials.
    if len(first.strangers) < (needed := round(3.7 / first.false_grant_rate)):
        notes.append(f"To confirm the false-grant target takes about {needed:,} photos of strangers.")
    if first.probe_repeats > 1:
        notes.append(f"Each probe is tried in {first.probe_repeats} folds; the intervals count it once.")
    notes += [
        f"{evaluation.method} lets in more strangers than the target allows. Check that none is enrolled."
        for evaluation in evaluations
        if evaluation.rates()["false_grants"].interval[0] > evaluation.false_grant_rate
    ]
    return notes
