"""Fits a model to the site, and proposes it only if it is no worse. It does no I/O."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recognizer.match.matcher import Matcher
from recognizer.match.model import Model
from recognizer.match.sample import Sample
from recognizer.training.adapting import site_model
from recognizer.training.gate import FOLDS, Tally, folds_of, held_out_ids
from recognizer.training.pairs import shipped_pairs
from recognizer.training.scoring import fit_model
from recognizer.training.vetting import vet
from shared.methods import Method

Progress = Callable[[float, str], None]

FEWEST_HELD_OUT = 15
_MOST_WRONG_SHARE, _WRONG_BY_ACCIDENT = 0.2, 2


@dataclass(frozen=True)
class TrainingResult:
    model: Model | None
    """None: keep the current one."""
    verdict: str
    figures: dict[str, Any]


def retrain(
    samples: Iterable[Sample], current: Model, method: Method, false_grant_rate: float, progress: Progress
) -> TrainingResult:
    """`samples` come ordered by person."""
    progress(0.0, "Checking the confirmed captures")
    everything = list(samples)
    vetted = vet(everything, current.feature_set)
    run = _Run(vetted.samples, method, false_grant_rate, progress)
    switch = run.switch(current) if method != current.method else None
    if switch and not switch.model:
        outcome = switch
    elif len(vetted.wrong) > max(_WRONG_BY_ACCIDENT, _MOST_WRONG_SHARE * vetted.captures):
        cause = f"{len(vetted.wrong)} of {vetted.captures} confirmed captures show someone else"
        outcome = switch or TrainingResult(None, f"Refused: {cause}. Correct or remove them.", {})
    else:
        adapted = run.adapt(switch.model if switch and switch.model else current)
        outcome = _both(switch, adapted) if switch else adapted
    progress(1.0, outcome.verdict)
    counts = {"samples": len(everything), "confirmed": vetted.captures, "wrong_samples": vetted.wrong}
    in_use = outcome.figures.get("new" if outcome.model else "old", {})
    summary = {name: in_use[name] for name in ("omega", "histogram") if name in in_use}
    return replace(outcome, figures=counts | summary | outcome.figures)


def _both(switch: TrainingResult, adapted: TrainingResult) -> TrainingResult:
    return replace(adapted, verdict=f"{switch.verdict} {adapted.verdict}") if adapted.model else switch


@dataclass(frozen=True)
class _Run:
    samples: Sequence[Sample]
    method: Method
    false_grant_rate: float
    progress: Progress

    def switch(self, current: Model) -> TrainingResult:
        """Changes the network and nothing else, so it needs no faces of the site's own to learn from."""
        self.progress(0.05, f"Fitting {self.method}")
        fitted = fit_model(current.space, self.method, shipped_pairs(current.feature_set))
        new = replace(current, method=self.method, scorer=fitted.scorer, tail=fitted.tail)
        before, after = self._compare(
            current, lambda _: new, held_out_ids(self.samples, studied=()), 0.1, 0.2
        )
        figures = self._figures(current, before, new, after)
        # Two sound networks differ on a few borderline faces by chance, and this switch was asked for.
        by_chance = 2 * math.sqrt(before.misses + after.misses)
        if after.false_grants > before.false_grants or after.misses > before.misses + by_chance:
            return TrainingResult(
                None, f"Refused to switch to {self.method}: {_record(before, after)}.", figures
            )
        return TrainingResult(new, f"Switched to {self.method}.", figures)

    def adapt(self, current: Model) -> TrainingResult:
        held_out = held_out_ids(self.samples, current.studied)
        if len(held_out) < FEWEST_HELD_OUT:
            lacking = FEWEST_HELD_OUT - len(held_out)
            kept = "current model" if current.studied else "shipped parameters"
            need = f"about {3 * lacking} more photos or confirmed captures are needed to test a new one"
            return TrainingResult(
                None, f"Kept the {kept}: {need}.", {"held_out": len(held_out), "needed": 3 * lacking}
            )

        def fit(samples: Sequence[Sample]) -> Model:
            return site_model(current.feature_set, self.method, samples)

        before, after = self._compare(current, fit, held_out, 0.2, 0.8)
        self.progress(0.8, "Fitting on every face")
        new = fit(self.samples)
        figures = self._figures(current, before, new, after)
        if after.false_grants > before.false_grants or after.misses > before.misses:
            return TrainingResult(
                None, f"Refused: the new model is worse, with {_record(before, after)}.", figures
            )
        return TrainingResult(new, f"Promoted a new model, with {_record(before, after)}.", figures)

    def _compare(
        self,
        current: Model,
        fit: Callable[[Sequence[Sample]], Model],
        held_out: Collection[int],
        start: float,
        end: float,
    ) -> tuple[Tally, Tally]:
        before, after = Tally(), Tally()
        for number, fold in enumerate(folds_of(self.samples, held_out)):
            self.progress(start + (end - start) * number / FOLDS, "Testing on held-out faces")
            before.add(current, fold, self.false_grant_rate)
            after.add(fit(fold.enrolled), fold, self.false_grant_rate)
        return before, after

    def _figures(self, old: Model, before: Tally, new: Model, after: Tally) -> dict[str, Any]:
        old_omega, new_omega = (
            Matcher(model, self.samples, self.false_grant_rate).omega for model in (old, new)
        )
        return {"old": before.figures(old_omega), "new": after.figures(new_omega)}


def _record(before: Tally, after: Tally) -> str:
    return (
        f"{after.misses} of {len(after.own_scores)} held-out faces missed (was {before.misses}) and "
        f"{after.false_grants} of {len(after.stranger_scores)} strangers let in (was {before.false_grants})"
    )
