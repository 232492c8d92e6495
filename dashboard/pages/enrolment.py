"""Enrolling from uploads, a webcam or a door's camera. Photos stay in the browser until the form is sent."""

from typing import BinaryIO, cast

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from dashboard import forms
from dashboard.auth import LARGEST_UPLOAD, allow
from dashboard.context import actor, current_site, current_store
from dashboard.faces import photo_reader, portrait_url
from dashboard.pages.people import typed_details
from dashboard.replies import done
from dashboard.wording import counted, sentence
from recognizer.describe.photo import SeveralFaces
from recognizer.people.enrol import Enroller
from recognizer.people.photos import MOST_PHOTOS, TOO_MANY_PHOTOS, Photo, Refused, read_for_enrolment
from shared.errors import Refusal
from shared.store import people
from shared.store.access import all_groups
from shared.store.doors import all_nodes
from shared.store.people import Person

blueprint = Blueprint("enrolment", __name__, url_prefix="/people")


@blueprint.get("/new")
@allow("administrator")
def form() -> str:
    store = current_store()
    return render_template(
        "people/enrol.html",
        groups=all_groups(store),
        joined=[current_site().default_group],
        cameras=all_nodes(store),
    )


@blueprint.get("/<int:person>/photos")
@allow("administrator")
def photos_form(person: int) -> str:
    store = current_store()
    found = people.find_person(store, person) or abort(404)
    return render_template("people/photos.html", person=found, cameras=all_nodes(store))


@blueprint.post("/photo-check")
@allow("administrator", LARGEST_UPLOAD)
def check_photo() -> dict[str, object]:
    """Stores nothing. Answers with the face, or with the faces to choose from."""
    try:
        return {"face": portrait_url(_read(request.files["photo"], forms.optional("face", int)).crop)}
    except SeveralFaces as several:
        return {"choices": [portrait_url(crop) for crop in several.crops]}


@blueprint.post("/new")
@allow("administrator", LARGEST_UPLOAD)
def add() -> ResponseReturnValue:
    person, groups = Person(**typed_details()), forms.numbers("group")
    if forms.files("photo"):
        return _enrol(person, groups)
    if not (person.declines_face or person.badge):
        raise Refusal("add a photo that can be used, or give this person a badge")
    person = people.add_person(current_store(), person, groups, actor())
    return done(f"{person.name} is added, with no photos.", url_for("people.show", person=person.id))


@blueprint.post("/<int:person>/photos")
@allow("administrator", LARGEST_UPLOAD)
def add_photos(person: int) -> ResponseReturnValue:
    return _enrol(people.get_person(current_store(), person), None)


def _enrol(person: Person, groups: list[int] | None) -> ResponseReturnValue:
    photos, refused = _sent_photos()
    enrolment = Enroller(current_store(), actor()).enrol(person, photos, groups)
    refused += enrolment.refused
    causes = [f"{one.label[:60]}: {sentence(one.cause)}" for one in refused[:3]]
    if enrolment.person is None:
        raise Refusal("nothing was enrolled. " + (" ".join(causes) or "Add a photo that can be used"))
    message = f"{counted(enrolment.added, 'photo')} added for {enrolment.person.name}."
    message += f" {len(refused)} left out. {' '.join(causes)}" if refused else ""
    return done(message, url_for("people.show", person=enrolment.person.id))


def _sent_photos() -> tuple[list[Photo], list[Refused]]:
    files, photos, refused = forms.files("photo"), [], []
    if len(files) > MOST_PHOTOS:
        raise Refusal(TOO_MANY_PHOTOS)
    for number, file in enumerate(files):
        try:
            photos.append(_read(file, forms.optional(f"face_{number}", int)))
        except Refusal as refusal:
            refused.append(Refused(file.filename or "", str(refusal)))
    return photos, refused


def _read(file: FileStorage, face: int | None) -> Photo:
    with photo_reader(current_store()) as reader:
        return read_for_enrolment(reader, file.filename or "", cast(BinaryIO, file.stream), face)
