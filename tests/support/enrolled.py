"""People and visits on a site that has no services running."""

import time
from dataclasses import replace

import msgspec
from sites import orl_face

from recognizer.people.enrol import Enroller
from shared.operations.edits import Edit
from shared.operations.people import change_person
from shared.reasons import Reason, Result
from shared.store.log.events import Capture, Event, add_event
from shared.store.people.credentials import digests_for, find_credentials
from shared.store.people.people import Person, get_person

DAY = 86_400


def enrol(store, name, face, photos=(1, 2, 3), pin=None, badge=None, **details):
    """Enrols ORL's person number `face`."""
    person = Person(name=name, consent="signed form", **details)
    enroller = Enroller(store, "test")
    vetting = enroller.vet(person, [orl_face(face, photo) for photo in photos])
    return enroller.save(person, vetting, pin=pin, badge=badge).person


def change(store, person, **values):
    return change_person(store, person.id, Edit(values), "test")


def holders(store, kind, shown):
    """The people for whom this PIN or badge is active."""
    found = find_credentials(store, kind, digests_for(store.home, kind, shown))
    return [get_person(store, one.person) for one in found if one.state == "active"]


def visit(store, photo=None, *, days_ago=0, liveness=None, **fields):
    """Logs a grant if a person is given, and else an unknown face. Returns the event's id."""
    granted = {
        "result": Result.GRANTED,
        "reason": Reason.FACE,
        "score": 0.999,
        "candidate": fields.get("person"),
    }
    denied = {"result": Result.DENIED, "reason": Reason.UNKNOWN, "score": 0.1}
    usual = {"at": time.time() - days_ago * DAY, "door": 1, "omega": 0.9}
    event = Event(**usual | (granted if fields.get("person") else denied) | fields)
    capture = photo and Capture(
        replace(photo.description, liveness=liveness).to_bytes(), msgspec.msgpack.encode(photo.crop)
    )
    return add_event(store, event, capture).id
