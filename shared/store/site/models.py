"""The site's trained models, and the runs that made or refused them."""

import time
from collections.abc import Collection
from typing import Any, Literal

import msgspec

from shared.errors import Refusal
from shared.methods import Method
from shared.store.database import Store, columns_of
from shared.store.log import audit
from shared.store.site.settings import read_site, write_site
from shared.vision.model_files import FeatureSet

SHIPPED = 0
MODELS_KEPT = 5

RunState = Literal["running", "promoted", "kept", "failed"]


class StoredModel(msgspec.Struct, frozen=True):
    id: int
    features: FeatureSet
    method: Method
    trained_at: float


class TrainingRun(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    started: float
    finished: float | None = None
    actor: str
    method: Method
    state: RunState = "running"
    progress: float = 0.0
    verdict: str = "starting"  # the step, while it runs
    figures: dict[str, Any] = {}
    model: int | None = None


def all_models(store: Store) -> list[StoredModel]:
    return store.all(StoredModel, "SELECT id, features, method, trained_at FROM models ORDER BY id DESC")


def model_arrays(store: Store, model: int, features: FeatureSet) -> bytes | None:
    arrays: bytes | None = store.value(
        "SELECT arrays FROM models WHERE id = ? AND features = ?", [model, features]
    )
    return arrays


def people_behind(store: Store, model: int) -> list[int]:
    return store.column("SELECT person FROM model_people WHERE model = ?", [model])


def promote_model(
    store: Store, arrays: bytes, features: FeatureSet, method: Method, people: Collection[int], actor: str
) -> int:
    """Stores a model with the people it was trained on, and makes it the live one."""
    with store.write():
        row = {"features": features, "method": method, "trained_at": time.time(), "arrays": arrays}
        model = store.insert("models", row)
        store.db.conn.executemany("INSERT INTO model_people VALUES (?, ?)", [(one, model) for one in people])
        before = read_site(store).model
        _use_model(store, actor, model=model, method=method)
        for old in all_models(store)[MODELS_KEPT:]:
            if old.id != before:
                store.execute("DELETE FROM models WHERE id = ?", [old.id])
    return model


def roll_back(store: Store, actor: str, model: int | None = None) -> int:
    """Goes back to the given model, or else to the one before the live one, and says which."""
    with store.write():
        site = read_site(store)
        methods: dict[int, Method] = {SHIPPED: "anfis"}
        methods |= {old.id: old.method for old in all_models(store) if old.features == site.features_in_use}
        if model is None and site.model == SHIPPED:
            raise Refusal("the shipped model is in use, so there is nothing to roll back")
        if model is None:
            model = max(known for known in methods if known < site.model)
        if model not in methods:
            raise Refusal(f"there is no model {model} for the features in use")
        _use_model(store, actor, model=model, method=methods[model])
    return model


def remove_models_trained_on(store: Store, person: int, actor: str) -> None:
    with store.write():
        tainted = store.column("SELECT model FROM model_people WHERE person = ?", [person])
        for model in tainted:
            store.execute("DELETE FROM models WHERE id = ?", [model])
            audit.record(store, actor, "erased", "model", model)
        if read_site(store).model in tainted:
            _use_model(store, actor, model=SHIPPED)


def training_runs(store: Store, limit: int = 30) -> list[TrainingRun]:
    return store.all(TrainingRun, "SELECT * FROM training_runs ORDER BY id DESC LIMIT ?", [limit])


def start_run(store: Store, method: Method, actor: str) -> TrainingRun:
    run = TrainingRun(started=time.time(), actor=actor, method=method)
    with store.write():
        run = msgspec.structs.replace(run, id=store.insert("training_runs", columns_of(run, "id")))
        audit.record(store, actor, "started training", "model", detail=f"run {run.id}, {method}")
    return run


def save_run(store: Store, run: TrainingRun) -> None:
    store.update("training_runs", run.id, columns_of(run, "id"))


def unfinished_run(store: Store) -> int | None:
    run: int | None = store.value("SELECT max(id) FROM training_runs WHERE state = 'running'")
    return run


def fail_unfinished_runs(store: Store) -> None:
    """For the holder of the training lock, who knows that nothing is running."""
    store.execute(
        "UPDATE training_runs SET state = 'failed', finished = ?, verdict = ? WHERE state = 'running'",
        [time.time(), "Training was interrupted. The model in use is unchanged."],
    )


def all_samples_remain(store: Store, samples: Collection[int]) -> bool:
    return set(samples) <= set(store.column("SELECT id FROM samples INDEXED BY samples_by_features"))


def _use_model(store: Store, actor: str, model: int, method: Method | None = None) -> None:
    site = read_site(store)
    write_site(store, model=model, method=method or site.method)
    before, after = (
        {"model": f"number {one.model}" if one.model else "the shipped one", "method": one.method}
        for one in (site, read_site(store))
    )
    audit.record_change(store, actor, "site", "", before, after)
