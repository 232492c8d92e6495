"""Stored faces of people: enrolment photos, and captures that staff reviewed."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from shared.errors import Refusal
from shared.store.database import Store, columns_of
from shared.store.log import audit
from shared.store.people.people import get_person
from shared.vision.model_files import FeatureSet

Origin = Literal["enrolment", "confirmed", "rejected"]


class StoredSample(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    person: int
    origin: Origin
    event: int | None = None
    taken_at: float
    features: FeatureSet
    description: bytes | None  # None when these features could not be read from the crop
    digest: bytes | None = None  # of the file that an enrolment photo came from


def add_sample(store: Store, sample: StoredSample, crop: bytes, actor: str) -> int:
    with store.write():
        if get_person(store, sample.person).declines_face:
            raise Refusal("this person has declined face recognition")
        added = store.insert("samples", {**columns_of(sample, "id"), "crop": crop})
        audit.record(store, actor, f"added {sample.origin} sample", "face", sample.person, f"sample {added}")
    return added


def remove_sample(store: Store, sample: int, actor: str) -> None:
    with store.write():
        person = store.value("SELECT person FROM samples WHERE id = ?", [sample])
        if person is None:
            raise Refusal("there is no such photo")
        store.execute("DELETE FROM samples WHERE id = ?", [sample])
        audit.record(store, actor, "removed sample", "face", person, f"sample {sample}")


def described_samples(
    store: Store, features: FeatureSet, person: int | None = None, *, stopped_too: bool = False
) -> Iterator[StoredSample]:
    """Returns everyone's, or one person's, in order of person. A face whose consent is gone is left out."""
    return store.each(
        StoredSample,
        "SELECT id, person, origin, event, taken_at, features, CAST(description AS BLOB) AS description"
        " FROM samples INDEXED BY samples_by_person WHERE features = :features AND description IS NOT NULL"
        " AND (:stopped_too OR NOT (SELECT declines_face FROM people WHERE people.id = person))"
        f" {'AND person = :person' if person else ''} ORDER BY person",
        {"features": features, "person": person, "stopped_too": stopped_too},
    )


def samples_of(store: Store, person: int) -> list[StoredSample]:
    """Returns them oldest first, with those that the features in use could not read."""
    return store.all(
        StoredSample,
        "SELECT id, person, origin, event, taken_at, features, description, digest FROM samples"
        " WHERE person = ? ORDER BY id",
        [person],
    )


def rejected_samples(store: Store) -> list[StoredSample]:
    return store.all(
        StoredSample,
        "SELECT id, person, origin, event, taken_at, features, description FROM samples"
        " INDEXED BY samples_from_visits WHERE origin != 'enrolment' AND origin = 'rejected' ORDER BY id",
    )


def has_photos(store: Store, person: int) -> bool:
    return bool(
        store.value("SELECT 1 FROM samples WHERE person = ? AND origin = 'enrolment' LIMIT 1", [person])
    )


def owner_of_photo(store: Store, digest: bytes) -> int | None:
    owner: int | None = store.value("SELECT person FROM samples WHERE digest = ?", [digest])
    return owner


def crop_of(store: Store, sample: int) -> bytes | None:
    crop: bytes | None = store.value("SELECT crop FROM samples WHERE id = ?", [sample])
    return crop


def samples_read_with(store: Store, features: FeatureSet) -> list[int]:
    return store.column("SELECT id FROM samples WHERE features = ?", [features])


def save_rereading(store: Store, sample: int, features: FeatureSet, description: bytes | None) -> None:
    store.execute(
        "UPDATE samples SET features = ?, description = ? WHERE id = ?", [features, description, sample]
    )
