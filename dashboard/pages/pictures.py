"""Stored faces and cameras' snapshots, for those who are signed in."""

from flask import Blueprint, Response, abort

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import current_store, parts
from dashboard.faces import portrait
from dashboard.history import require_visible
from recognizer.people.photos import picture_of, unpacked
from shared.messages.staff import Picture, TakeSnapshot
from shared.store.log.event_search import events_by_id
from shared.store.log.events import find_capture
from shared.store.people.samples import crop_of
from shared.store.site.doors import find_node

blueprint = Blueprint("pictures", __name__)


@blueprint.get("/events/<int:event>/picture")
@allow("watch")
def capture(event: int) -> Response:
    found = find_capture(current_store(), event) or abort(404)
    require_visible(events_by_id(current_store(), [event]))
    return _jpeg(picture_of(found.crop) if forms.ticked("whole") else portrait(unpacked(found.crop)))


@blueprint.get("/photos/<int:sample>")
@allow("guard")
def photo(sample: int) -> Response:
    return _jpeg(portrait(unpacked(crop_of(current_store(), sample) or abort(404))))


@blueprint.get("/cameras/<node>/snapshot")
@allow("guard")
def snapshot(node: str) -> Response:
    found = find_node(current_store(), node) or abort(404)
    return _jpeg(parts().recognizer_client.ask(TakeSnapshot(found.id), Picture, wait=3).jpeg)


def _jpeg(content: bytes) -> Response:
    return Response(content, mimetype="image/jpeg")
