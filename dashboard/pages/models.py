"""How well recognition works, its retraining, and going back to an earlier model."""

import time

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_site, current_store, parts
from dashboard.jobs import LOG_CHECK, RETRAINING, next_run
from dashboard.replies import done
from shared.messages.staff import Retrain, TrainingStarted
from shared.operations import models as operations
from shared.store.log.reviews import reviews_behind
from shared.store.log.statistics import often_refused
from shared.store.maintenance.nightly import task_records
from shared.store.people.people import names_of
from shared.store.site import models
from shared.store.site.settings import read_site

blueprint = Blueprint("models", __name__, url_prefix="/models")


@blueprint.get("")
@allow("watch")
def overview() -> str:
    store, site = current_store(), current_site()
    runs, refused = models.training_runs(store, 15), often_refused(store)
    finished = next((run for run in runs if run.figures), None)
    doubted = reviews_behind(store, finished.figures.get("wrong_samples", [])) if finished else []
    names = names_of(store, [*dict(refused), *(review.person for review in doubted)])
    return render_template(
        "models/overview.html",
        status=parts().watch.status,
        runs=runs,
        tested=next((run for run in runs if "histogram" in run.figures), None),
        models=models.all_models(store, site.features_in_use),
        refused=[(person, names[person], count) for person, count in refused if person in names],
        doubted=doubted,
        names=names,
        next_run=next_run(store, RETRAINING, time.time()),
        tasks=[record for record in task_records(store).values() if record.task != LOG_CHECK],
    )


@blueprint.post("/retrain")
@allow("administrator")
def retrain() -> ResponseReturnValue:
    parts().recognizer_client.ask(Retrain(actor()), TrainingStarted)
    return done("Retraining has started. The doors keep working.", url_for(".overview"))


@blueprint.post("/roll-back")
@allow("administrator")
def roll_back() -> ResponseReturnValue:
    model = operations.roll_back(current_store(), actor(), forms.required("model", int))
    name = f"Model {model}" if model else "The shipped model"
    pause = " Nightly retraining is paused." if read_site(current_store()).retraining_paused else ""
    return done(f"{name} is now in use.{pause}", url_for(".overview"))
