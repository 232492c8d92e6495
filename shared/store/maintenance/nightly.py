"""The last night for which each nightly task ran."""

from datetime import date

import msgspec

from shared.store.database import Store, storable

NIGHTLY_JOB = "nightly job"  # who the audit trail says did it


class TaskRecord(msgspec.Struct, frozen=True):
    task: str
    night: date
    at: float | None = None  # None before its first run
    fault: str = ""


def task_records(store: Store) -> dict[str, TaskRecord]:
    return {record.task: record for record in store.all(TaskRecord, "SELECT * FROM nightly_tasks")}


def save_task_record(store: Store, record: TaskRecord) -> None:
    values = [storable(value) for value in msgspec.structs.astuple(record)]
    store.execute("REPLACE INTO nightly_tasks VALUES (?, ?, ?, ?)", values)
