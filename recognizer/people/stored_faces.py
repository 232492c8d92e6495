"""Reads stored faces. A damaged record is left out, and is rebuilt from its photo."""

import logging
import sqlite3
from collections.abc import Sequence

import msgspec
import numpy as np

from recognizer.describe.description import Description
from recognizer.describe.photo import PhotoReader
from recognizer.match.model import shipped_model
from recognizer.people.photos import unpacked
from shared.errors import Refusal
from shared.operations.site_alarms import raise_site_alarm
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import audit
from shared.store.people import samples
from shared.store.people.samples import StoredSample
from shared.store.site.settings import read_site
from shared.vision.model_files import ModelFiles, feature_set_of

log = logging.getLogger(__name__)

_DAMAGE = (msgspec.DecodeError, ValueError, TypeError, KeyError, AttributeError, OSError)


def readable(stored: bytes | None) -> Description | None:
    """Returns None for a record that does not decode, or whose numbers no face could have."""
    try:
        description = Description.from_bytes(stored or b"")
        whitenings = shipped_model(description.feature_set).space.whitenings
        arrays = {
            name: getattr(description, "embedding" if name == "learned" else name) for name in whitenings
        }
        fits = all(array.shape == whitenings[name].mean.shape for name, array in arrays.items())
        return description if fits and all(np.isfinite(array).all() for array in arrays.values()) else None
    except _DAMAGE:
        return None


def reread(store: Store, reader: PhotoReader, sample: int) -> bytes | None:
    crop = samples.crop_of(store, sample)
    try:
        return reader.reread(unpacked(crop))[1].to_bytes() if crop else None
    except (Refusal, *_DAMAGE) as error:
        log.warning("Stored photo %d is kept, but cannot be used: %s", sample, error)
        return None


def damaged_samples(store: Store) -> list[StoredSample]:
    stored = samples.described_samples(store, read_site(store).features_in_use or "built-in")
    return [sample for sample in stored if not readable(sample.description)]


def rebuild_samples(store: Store, models: ModelFiles | None, damaged: Sequence[StoredSample]) -> None:
    """Raises an alarm as well, since the disk may be failing."""
    if not damaged:
        return
    reader = PhotoReader(models)
    rebuilt = [reread(store, reader, sample.id) for sample in damaged]
    lost = rebuilt.count(None)
    outcome = f"rebuilt from their photos: {len(damaged) - lost}; left out: {lost}. Check the disk"
    log.warning("Some stored faces were damaged (%s).", outcome)
    try:
        with store.write():
            for sample, description in zip(damaged, rebuilt, strict=True):
                samples.save_rereading(store, sample.id, feature_set_of(models), description)
                action = "rebuilt damaged sample" if description else "left out damaged sample"
                audit.record(store, audit.ITSELF, action, "face", sample.person, f"sample {sample.id}")
            raise_site_alarm(store, Reason.DAMAGED_FACE, outcome)
    except sqlite3.OperationalError as error:  # a full disk must not keep the other faces from being used
        log.warning("That could not be saved: %s", error)
