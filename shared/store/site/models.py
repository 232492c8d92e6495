"""The site's trained models, and the runs that made or refused them."""

import time
from collections.abc import Collection
from typing import Any, Literal

import msgspec

from shared.methods import Method
from shared.store.database import Store, columns_of
from shared.vision.model_files import FeatureSet

SHIPPED = 0

RunState = Literal["running", "promoted", "kept", "failed"]


class StoredModel(msgspec.Struct, frozen=True):
    id: int
    features: FeatureSet
    method: Method
    trained_at: float
    rolled_back: bool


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


def all_models(store: Store, features: FeatureSet | None = None) -> list[StoredModel]:
    """Returns them newest first."""
    sql = "SELECT id, features, method, trained_at, rolled_back FROM models WHERE ?1 IS NULL OR features = ?1"
    return store.all(StoredModel, f"{sql} ORDER BY id DESC", [features])


def model_arrays(store: Store, model: int, features: FeatureSet) -> bytes | None:
    arrays: bytes | None = store.value(
        "SELECT arrays FROM models WHERE id = ? AND features = ?", [model, features]
    )
    return arrays


def people_behind(store: Store, model: int) -> list[int]:
    return store.column("SELECT person FROM model_people WHERE model = ?", [model])


def models_trained_on(store: Store, person: int) -> list[int]:
    return store.column("SELECT model FROM model_people WHERE person = ?", [person])


def rolled_back_twin(store: Store, arrays: bytes) -> int | None:
    model: int | None = store.value("SELECT id FROM models WHERE rolled_back AND arrays = ?", [arrays])
    return model


def add_model(
    store: Store, arrays: bytes, features: FeatureSet, method: Method, people: Collection[int]
) -> int:
    row = {"features": features, "method": method, "trained_at": time.time(), "arrays": arrays}
    model = store.insert("models", row)
    store.db.conn.executemany("INSERT INTO model_people VALUES (?, ?)", [(one, model) for one in people])
    return model


def training_runs(store: Store, limit: int = 30) -> list[TrainingRun]:
    return store.all(TrainingRun, "SELECT * FROM training_runs ORDER BY id DESC LIMIT ?", [limit])


def add_run(store: Store, method: Method, actor: str) -> TrainingRun:
    run = TrainingRun(started=time.time(), actor=actor, method=method)
    return msgspec.structs.replace(run, id=store.insert("training_runs", columns_of(run, "id")))


def save_run(store: Store, run: TrainingRun) -> None:
    store.update("training_runs", run.id, columns_of(run, "id"))


def unfinished_run(store: Store) -> int | None:
    run: int | None = store.value("SELECT max(id) FROM training_runs WHERE state = 'running'")
    return run


def fail_unfinished_runs(store: Store) -> None:
    """Call it only while holding the training lock, when no run can be under way."""
    store.execute(
        "UPDATE training_runs SET state = 'failed', finished = ?, verdict = ? WHERE state = 'running'",
        [time.time(), "Training was interrupted. The model in use is unchanged."],
    )


def all_samples_remain(store: Store, samples: Collection[int]) -> bool:
    return set(samples) <= set(store.column("SELECT id FROM samples INDEXED BY samples_by_features"))
