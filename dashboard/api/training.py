"""Retraining."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

from dashboard.api.endpoints import Rows, Sent, endpoint, token_actor
from dashboard.context import current_store, parts
from dashboard.integrations.records import utc
from shared.messages.staff import Retrain, TrainingStarted
from shared.methods import Method
from shared.store.site.models import RunState, training_runs


class RunRecord(msgspec.Struct):
    id: int
    started: datetime
    finished: datetime | None
    method: Method
    state: Annotated[RunState, Meta(description='"kept" means that the model in use stayed.')]
    progress: Annotated[float, Meta(description="From 0 to 1.")]
    verdict: str
    model: int | None


class RunsQuery(Sent, kw_only=True):
    limit: Rows = 30


@endpoint("GET", "/training", "training:read")
def list_runs(query: RunsQuery) -> list[RunRecord]:
    """List the training runs, newest first."""
    return [
        RunRecord(
            id=run.id,
            started=utc(run.started),
            finished=utc(run.finished) if run.finished else None,
            method=run.method,
            state=run.state,
            progress=run.progress,
            verdict=run.verdict,
            model=run.model,
        )
        for run in training_runs(current_store(), query.limit)
    ]


@endpoint("POST", "/training", "training:write", status=202)
def retrain() -> None:
    """Start retraining. The new model goes live only if it is no worse."""
    parts().recognizer_client.ask(Retrain(token_actor()), TrainingStarted)
