"""Enrolling from uploads, a webcam or a door's camera. Photos stay in the browser until the form is sent."""

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import LARGEST_UPLOAD, allow
from dashboard.context import actor, current_site, current_store
from dashboard.faces import portrait_url, read_upload, read_uploads
from dashboard.pages.people import typed_codes, typed_details
from dashboard.replies import done
from dashboard.wording import sentence
from recognizer.describe.photo import SeveralFaces
from recognizer.people.enrol import Enroller
from shared.counting import counted
from shared.errors import Refusal
from shared.operations.people import add_person
from shared.store.people import people
from shared.store.people.people import Person
from shared.store.site.access import all_groups
from shared.store.site.doors import all_nodes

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
        photo = read_upload(current_store(), request.files["photo"], forms.optional("face", int))
    except SeveralFaces as several:
        return {"choices": [portrait_url(crop) for crop in several.crops]}
    return {"face": portrait_url(photo.crop)}


@blueprint.post("/new")
@allow("administrator", LARGEST_UPLOAD)
def add() -> ResponseReturnValue:
    person, groups, codes = Person(**typed_details()), forms.numbers("group"), typed_codes()
    if forms.files("photo"):
        return _enrol(person, groups, **codes)
    if not (person.declines_face or "badge" in codes):
        raise Refusal("add a photo that can be used, or give this person a badge")
    person = add_person(current_store(), person, groups, actor(), **codes)
    return done(f"{person.name} is added, with no photos.", url_for("people.show", person=person.id))


@blueprint.post("/<int:person>/photos")
@allow("administrator", LARGEST_UPLOAD)
def add_photos(person: int) -> ResponseReturnValue:
    return _enrol(people.get_person(current_store(), person), None)


def _enrol(person: Person, groups: list[int] | None, **codes: str) -> ResponseReturnValue:
    files = [(file, forms.optional(f"face_{n}", int)) for n, file in enumerate(forms.files("photo"))]
    album, enroller = read_uploads(current_store(), files), Enroller(current_store(), actor())
    answers = {photo.digest: forms.text(f"same_{photo.digest.hex()}") for photo in album.photos}
    photos = [photo for photo in album.photos if answers[photo.digest] != "no"]
    vetting = enroller.vet(person, photos, [digest for digest, answer in answers.items() if answer == "yes"])
    if vetting.held:
        question = render_template(
            "people/held.html",
            name=person.name,
            pairs=vetting.held,
            answers={digest.hex(): answer for digest, answer in answers.items() if answer},
            portrait_url=portrait_url,
        )
        return {"question": question}
    enrolment = enroller.save(person, vetting, groups, **codes)
    refused = album.refused + enrolment.refused
    causes = [f"{one.label[:60]}: {sentence(one.cause)}" for one in refused[:3]]
    if enrolment.person is None:
        raise Refusal("nothing was enrolled. " + (" ".join(causes) or "Add a photo that can be used"))
    message = f"{counted(enrolment.added, 'photo')} added for {enrolment.person.name}."
    message += f" {len(refused)} left out. {' '.join(causes)}" if refused else ""
    return done(message, url_for("people.show", person=enrolment.person.id))
