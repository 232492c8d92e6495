"""Checks all that a site has stored: the database's file, the sealed log, and the faces."""

from itertools import chain, islice

from recognizer.people.stored_faces import damaged_samples
from shared.store.database import Store
from shared.store.maintenance.verification import file_faults, log_faults

_MOST_FAULTS = 100


def site_faults(store: Store) -> list[str]:
    if damage := file_faults(store):
        return [f"database: {fault}" for fault in damage]
    faces = (
        f"faces: photo {one.id} of person #{one.person} is damaged; the recognizer's next start rebuilds it"
        for one in damaged_samples(store)
    )
    return list(islice(chain(log_faults(store), faces), _MOST_FAULTS))
