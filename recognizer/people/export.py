"""Exports all that is held on a person, as a zip file that they can read without Facegate."""

import json
import zipfile
from typing import Any, BinaryIO

from recognizer.people.photos import picture_of
from recognizer.people.stored_faces import readable
from shared.store.database import Store
from shared.store.log import audit, holdings
from shared.store.log.events import find_capture
from shared.store.people import samples
from shared.store.people.credentials import credentials_of
from shared.store.people.directory import credential_record, listed, person_record
from shared.store.people.people import get_person
from shared.store.people.personal_rows import personal_rows
from shared.store.site.doors import door_names
from shared.store.site.models import models_trained_on
from shared.store.site.settings import Site, read_site


def export_person(store: Store, person: int, target: BinaryIO, actor: str) -> None:
    """It leaves out what is about others: faces that staff said are not theirs, and runners-up."""
    get_person(store, person)
    audit.record(store, actor, "exported", "person", person)
    with store.db.atomic(), zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        site = read_site(store)
        held = {
            "person": person_record(store, listed(store, get_person(store, person)), site),
            "credentials": [credential_record(one) for one in credentials_of(store, person)],
            "photos": _photos(store, site, person, archive),
            "visits": _visits(store, site, person, archive),
            "changes": [
                {
                    "at": _when(site, change.at),
                    "by": change.actor,
                    "action": change.action,
                    "detail": change.detail,
                }
                for change in holdings.changes_to(store, person)
            ],
            "models_trained_on_them": models_trained_on(store, person),
            "other_records": personal_rows(store, person),
        }
        archive.writestr("person.json", json.dumps(held, indent=2, ensure_ascii=False, default=str))


def _photos(store: Store, site: Site, person: int, archive: zipfile.ZipFile) -> list[dict[str, Any]]:
    return [
        {"origin": sample.origin, "taken_at": _when(site, sample.taken_at)}
        | _add_face(archive, f"photos/{sample.id}", crop, sample.description)
        for sample in samples.samples_of(store, person)
        if sample.origin != "rejected" and (crop := samples.crop_of(store, sample.id))
    ]


def _visits(store: Store, site: Site, person: int, archive: zipfile.ZipFile) -> list[dict[str, Any]]:
    doors, visits = door_names(store), []
    for event in holdings.visits_of(store, person):
        visit = {"event": event.id, "at": _when(site, event.at), "door": doors.get(event.door or 0)}
        visit |= {name: getattr(event, name) for name in ("result", "reason", "rule", "score", "omega")}
        visit["note"] = holdings.note_on(store, event.id)
        if capture := find_capture(store, event.id):
            visit |= _add_face(archive, f"visits/{event.id}", capture.crop, capture.description)
        visits.append(visit)
    return visits


def _add_face(archive: zipfile.ZipFile, stem: str, crop: bytes, description: bytes | None) -> dict[str, str]:
    archive.writestr(f"{stem}.jpg", picture_of(crop), zipfile.ZIP_STORED)
    if (measured := readable(description)) is None:
        return {"picture": f"{stem}.jpg"}
    archive.writestr(f"{stem}.json", json.dumps(vars(measured), default=lambda array: array.tolist()))
    return {"picture": f"{stem}.jpg", "features": f"{stem}.json"}


def _when(site: Site, at: float) -> str:
    return site.local(at).isoformat(timespec="seconds")
