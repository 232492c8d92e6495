"""One training run on a site's database: retrain, and promote the model if the gate passed it."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec.structs import replace

from recognizer.match.sample import Sample
from recognizer.site import site_model, site_models, site_samples
from recognizer.training.child import ALREADY_RUNNING
from recognizer.training.retrain import retrain
from shared.exclusive import exclusively
from shared.home import Home
from shared.methods import Method
from shared.operations.models import promote_model, start_training
from shared.store.database import Store
from shared.store.opening import open_store
from shared.store.site import models
from shared.store.site.models import TrainingRun
from shared.store.site.settings import read_site

Progress = Callable[[float, str], None]

OVERTAKEN = "A face was removed or the model changed during training, so the result was discarded."


def train_now(store: Store, method: Method | None, actor: str, progress: Progress) -> TrainingRun:
    with _alone(store.home):
        models.fail_unfinished_runs(store)
        return _carry_out(store, start_training(store, method, actor), progress)


def _alone(home: Home) -> AbstractContextManager[None]:
    return exclusively(home, "training", ALREADY_RUNNING, wait=2)


def _carry_out(store: Store, run: TrainingRun, progress: Progress) -> TrainingRun:
    def report(done: float, step: str) -> None:
        models.save_run(store, replace(run, progress=done, verdict=step))
        progress(done, step)

    try:
        return _train(store, run, report)
    except Exception as error:
        verdict = f"Training failed: {error}. The model in use is unchanged."
        models.save_run(store, replace(run, state="failed", finished=time.time(), verdict=verdict))
        raise


def _train(store: Store, run: TrainingRun, report: Progress) -> TrainingRun:
    site_models(store)
    site, current = read_site(store), site_model(store)
    owners: dict[int, int] = {}

    def samples() -> Iterator[Sample]:
        # Its own connection: one that is in the middle of reading cannot write progress.
        with Store(store.home) as reader:
            for sample in site_samples(reader, current.feature_set):
                owners[sample.id] = sample.person
                yield sample

    outcome = retrain(samples(), current, run.method, site.false_grant_rate, report)
    run = replace(run, state="kept", progress=1.0, verdict=outcome.verdict, figures=outcome.figures)
    arrays = outcome.model.to_bytes() if outcome.model else None
    with store.write():
        now = read_site(store)
        unchanged = (now.model, now.features_in_use) == (site.model, site.features_in_use)
        if arrays and not (unchanged and models.all_samples_remain(store, owners)):
            run = replace(run, verdict=OVERTAKEN)
        elif arrays and (twin := models.rolled_back_twin(store, arrays)):
            run = replace(
                run, verdict=f"Kept the model in use: the result is model {twin}, which was rolled back."
            )
        elif arrays:
            people = set(owners.values())
            # A change of method keeps the old projection, and with it people whose photos have gone since.
            if outcome.model and outcome.model.space is current.space:
                people.update(models.people_behind(store, site.model))
            model = promote_model(store, arrays, current.feature_set, run.method, people, run.actor)
            run = replace(run, state="promoted", model=model)
        run = replace(run, finished=time.time())
        models.save_run(store, run)
    return run


def _run_for_recognizer(home: Home, run_id: int) -> None:
    if hasattr(os, "nice"):
        os.nice(19)
    with open_store(home) as store, _alone(home):
        run = next(run for run in models.training_runs(store) if run.id == run_id)
        _carry_out(store, run, lambda _done, _step: None)


if __name__ == "__main__":
    _run_for_recognizer(Home(Path(sys.argv[1])), int(sys.argv[2]))
