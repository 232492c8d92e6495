"""Chooses which trained model is in use. A model that staff rolled back never returns by itself."""

from collections.abc import Collection

from shared.errors import Refusal
from shared.methods import Method
from shared.operations.settings import change_site
from shared.store.database import Store
from shared.store.log import audit
from shared.store.site import models
from shared.store.site.models import SHIPPED, StoredModel, TrainingRun
from shared.store.site.settings import read_site
from shared.vision.model_files import FeatureSet

MODELS_KEPT = 5  # for each set of features


def start_training(store: Store, method: Method | None, actor: str) -> TrainingRun:
    """The nightly job does not call this during a pause, so it is a person who ends one."""
    with store.write():
        run = models.add_run(store, method or read_site(store).method, actor)
        audit.record(store, actor, "started training", "model", detail=f"run {run.id}, {run.method}")
        if read_site(store).retraining_paused:
            change_site(store, actor, retraining_paused=False)
    return run


def promote_model(
    store: Store, arrays: bytes, features: FeatureSet, method: Method, people: Collection[int], actor: str
) -> int:
    """Stores a model with the people it was trained on, and makes it the live one."""
    with store.write():
        model, before = models.add_model(store, arrays, features, method, people), read_site(store).model
        change_site(store, actor, model=model, method=method)
        for old in models.all_models(store, features)[MODELS_KEPT:]:
            if old.id != before:
                store.delete("models", old.id)
    return model


def roll_back(store: Store, actor: str, model: int | None = None) -> int:
    """Goes to the given model, or else to the one before the live one, and says which.

    Going back pauses the nightly retraining, which would learn the same from the same faces again.
    """
    with store.write():
        site = read_site(store)
        stored = {one.id: one for one in models.all_models(store, site.features_in_use)}
        if model is None and site.model == SHIPPED:
            raise Refusal("the shipped model is in use, so there is nothing to roll back")
        if model is None:
            model = max((n for n, one in stored.items() if n < site.model and not one.rolled_back), default=0)
        if model != SHIPPED and model not in stored:
            raise Refusal(f"there is no model {model} for the features in use")
        for number in (number for number in stored if number >= model):
            store.update("models", number, {"rolled_back": number > model})
        paused = model < max(stored, default=SHIPPED)
        change_site(store, actor, **_settings_for(stored.get(model)), retraining_paused=paused)
    return model


def use_features(store: Store, features: FeatureSet, actor: str) -> None:
    """Each set of features goes on with the model that it last had."""
    with store.write():
        last = _last_in_use(store, features)
        settings = _settings_for(last) if last else {"model": SHIPPED}
        change_site(store, actor, features_in_use=features, **settings)


def leave_rolled_back_model(store: Store, actor: str) -> None:
    """A restored backup may be using a model that was rolled back since."""
    site = read_site(store)
    if any(one.id == site.model and one.rolled_back for one in models.all_models(store)):
        change_site(store, actor, **_settings_for(_last_in_use(store, site.features_in_use)))


def remove_models_trained_on(store: Store, person: int, actor: str) -> int:
    with store.write():
        tainted = models.models_trained_on(store, person)
        for model in tainted:
            store.delete("models", model)
            audit.record(store, actor, "erased", "model", model)
        if read_site(store).model in tainted:
            change_site(store, actor, model=SHIPPED)
    return len(tainted)


def _last_in_use(store: Store, features: FeatureSet | None) -> StoredModel | None:
    return next((one for one in models.all_models(store, features) if not one.rolled_back), None)


def _settings_for(model: StoredModel | None) -> dict[str, object]:
    return {"model": model.id, "method": model.method} if model else {"model": SHIPPED, "method": "anfis"}
