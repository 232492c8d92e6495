"""Staff say who a visit showed. Their labels feed retraining, and never give a stranger access."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from recognizer.describe.description import Description
from recognizer.describe.photo import check_for_enrolment
from recognizer.liveness.judgement import is_a_photo
from recognizer.match.continuity import surely_same
from recognizer.match.likeness import is_unlike, likeness_to
from recognizer.people.enrol import Enroller, Enrolment, enrolled_faces
from recognizer.people.photos import Photo, unpacked
from shared.errors import Refusal
from shared.operations.reviews import refuse_if_enrolled, save_review
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import reviews
from shared.store.log.events import Capture, Event, find_capture, find_event
from shared.store.people import samples
from shared.store.people.people import Person, get_person
from shared.store.site.settings import read_site

VISITS_PER_PAGE = 60
# For the built-in features, which cannot prove that two faces differ. Most strangers fall under this, and
# so do some true faces in other light, but a label refused in error costs little.
_LEAST_LIKENESS = 0.2
_ONE_ANSWER_SECONDS = 0.5  # one click saves the reviews of a card's visits closer together than this


@dataclass(frozen=True)
class Case:
    visits: list[Event]  # of one face, newest first


@dataclass(frozen=True)
class Queue:
    cases: list[Case]
    next_before: int | None  # asks for the next page


@dataclass(frozen=True)
class _Sighting:
    event: Event
    capture: Capture
    face: Description

    @property
    def may_be_photo(self) -> bool:
        return is_a_photo(self.face) or self.event.reason is Reason.SUSPECTED_PHOTO

    @property
    def kind(self) -> tuple[object, ...]:
        """Visits of different kinds are never one case."""
        return self.event.person, self.may_be_photo, self.face.feature_set


def review_queue(store: Store, before: int | None = None, since: float = -math.inf) -> Queue:
    """Returns a page of denied and borderline visits, grouped by face."""
    with store.db.atomic():
        visits = reviews.doubtful_visits(store, before, VISITS_PER_PAGE + 1, since)
        sightings = [_sighting(store, visit.id) for visit in visits[:VISITS_PER_PAGE]]
    kinds = defaultdict(list)
    for sighting in sightings:
        kinds[sighting.kind].append(sighting)
    cases = [case for of_one_kind in kinds.values() for case in _cases_among(of_one_kind)]
    cases.sort(key=lambda case: -case.visits[0].id)
    return Queue(cases, sightings[-1].event.id if len(visits) > VISITS_PER_PAGE else None)


def _cases_among(sightings: list[_Sighting]) -> Iterable[Case]:
    if sightings[0].event.person:
        return [Case([sighting.event for sighting in sightings])]
    same = surely_same([sighting.face for sighting in sightings])
    cases: dict[int, Case] = {}
    for place, sighting in enumerate(sightings):
        # Each is compared with a case's first face only, so that a case cannot creep to another face.
        first = next((first for first in cases if same[first, place]), place)
        cases.setdefault(first, Case([])).visits.append(sighting.event)
    return cases.values()


def confirm(store: Store, event: int, person: int, actor: str) -> bool:
    """Says "This is…". Returns False if the label is kept but the picture is too poor to learn from."""
    with store.write():
        sighting = _live_sighting(store, event)
        named = get_person(store, person)
        faces = enrolled_faces(store, sighting.face.feature_set, person)
        if not faces:
            raise Refusal(f"{named.name} has no enrolment photo to compare with: enrol one first")
        if is_unlike(sighting.face, faces) or likeness_to(sighting.face, faces) < _LEAST_LIKENESS:
            raise Refusal(f"this face is quite unlike the photos of {named.name}: check the name")
        useful = _is_clear(sighting.face)
        _label(store, sighting, "confirmed", person, actor, useful)
    return useful


def reject(store: Store, event: int, actor: str, person: int | None = None) -> None:
    """Says "Not this person" of the one given, or else of the one whom the door took it for."""
    with store.write():
        sighting = _sighting(store, event)
        person = person or sighting.event.person or sighting.event.candidate
        if person is None:
            raise Refusal("this visit was not taken for anyone")
        named = get_person(store, person)
        # A printed photo does show the person's face, so it must not become a counter-example.
        useful = _is_current(store, sighting) and not sighting.may_be_photo and not named.declines_face
        _label(store, sighting, "rejected", person, actor, useful)


def confirm_grant(store: Store, event: int, actor: str) -> None:
    """Confirms a visit as the person whom the door recognized."""
    person = _sighting(store, event).event.person
    if person is None:
        raise Refusal("nobody was recognized: say who this is")
    confirm(store, event, person, actor)


def rejections_against(store: Store, denial: Event) -> list[list[reviews.Review]]:
    """Returns each "Not this person" that counts against the denial's best match, with all its visits.

    The one whose faces are most like the denied face comes first, because it is the likely cause.
    """
    answers: list[list[reviews.Review]] = []
    for review in reviews.rejections_of(store, denial.candidate):
        last = answers[-1][-1] if answers else None
        if last and last.actor == review.actor and last.at - review.at < _ONE_ANSWER_SECONDS:
            answers[-1].append(review)
        else:
            answers.append([review])
    if denied := _face_of(store, denial.id):

        def likeness(answer: list[reviews.Review]) -> float:
            faces = filter(None, (_face_of(store, review.event) for review in answer))
            alike = [face for face in faces if face.feature_set == denied.feature_set]
            return likeness_to(denied, alike) if alike else -1.0

        answers.sort(key=likeness, reverse=True)
    return answers


def _face_of(store: Store, event: int) -> Description | None:
    capture = find_capture(store, event)
    return Description.from_bytes(capture.description) if capture else None


def enrol_from_capture(
    store: Store, event: int, person: Person, groups: Collection[int], actor: str, **codes: str
) -> Enrolment:
    """For administrators only. A new person gets no default group here: access has to be chosen."""
    if not person.id and not groups:
        raise Refusal("choose a group for this person")
    enroller = Enroller(store, actor)
    sighting = _live_sighting(store, event)
    check_for_enrolment(sighting.face)
    crop = sighting.capture.crop
    photo = Photo(f"event {event}", unpacked(crop), sighting.face, hashlib.sha256(crop).digest())
    enrolment = enroller.save(person, enroller.vet(person, [photo]), groups, **codes)
    if enrolment.person is None:
        raise Refusal(enrolment.refused[0].cause)
    save_review(store, event, "enrolled", enrolment.person.id, actor)
    return enrolment


def _sighting(store: Store, event: int) -> _Sighting:
    found, capture = find_event(store, event), find_capture(store, event)
    if found is None or capture is None:
        raise Refusal("this event has no picture, or no longer")
    return _Sighting(found, capture, Description.from_bytes(capture.description))


def _live_sighting(store: Store, event: int) -> _Sighting:
    sighting = _sighting(store, event)
    if sighting.may_be_photo:
        raise Refusal("this may be a photo held up to the camera, so it cannot stand for anyone")
    if not _is_current(store, sighting):
        raise Refusal("this picture was read with features that the site no longer uses")
    return sighting


def _is_current(store: Store, sighting: _Sighting) -> bool:
    return read_site(store).features_in_use in (None, sighting.face.feature_set)


def _is_clear(face: Description) -> bool:
    try:
        check_for_enrolment(face)
    except Refusal:
        return False
    return True


def _label(
    store: Store, sighting: _Sighting, origin: reviews.Label, person: int, actor: str, useful: bool
) -> None:
    event = sighting.event
    refuse_if_enrolled(store, event.id)
    # A capture can be confirmed for one person only, but can be rejected for many.
    for sample, labelled, earlier in reviews.labels_of(store, event.id):
        if labelled == person or earlier == origin == "confirmed":
            samples.remove_sample(store, sample, actor)
    if useful:
        stored = samples.StoredSample(
            person=person,
            origin=origin,
            event=event.id,
            taken_at=event.at,
            features=sighting.face.feature_set,
            description=sighting.capture.description,
        )
        samples.add_sample(store, stored, sighting.capture.crop, actor)
    save_review(store, event.id, origin, person, actor)
