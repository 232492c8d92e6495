"""A door's cameras: their source, and where in the picture faces count."""

import io

from flask import Blueprint, abort, render_template, send_file, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.notices import camera_state
from dashboard.replies import done
from shared.errors import Refusal
from shared.joining import broker_for_nodes, join_file_name, make_join_file
from shared.sources import checked_source
from shared.store.site import doors
from shared.store.site.doors import Node
from shared.wiring import Camera

blueprint = Blueprint("cameras", __name__, url_prefix="/cameras")

EDGES = ("left", "top", "right", "bottom")


@blueprint.post("")
@allow("administrator")
def add() -> ResponseReturnValue:
    remote = forms.ticked("remote")
    if remote:
        broker_for_nodes(parts().home)  # refuses, with what to set up first
    camera = Camera(source=checked_source(forms.text("source"), remote=remote))
    node = Node(door=forms.required("door", int), name=forms.text("name"), remote=remote, camera=camera)
    return done("Added.", url_for(".edit", node=doors.save_node(current_store(), node, actor()).id))


@blueprint.get("/<node>")
@allow("administrator")
def edit(node: str) -> str:
    found = _node(node)
    return render_template(
        "doors/camera.html",
        node=found,
        door=doors.get_door(current_store(), found.door),
        state=camera_state(parts().watch.status, node),
        edges=list(zip(EDGES, found.camera.region, strict=True)),
    )


@blueprint.post("/<node>")
@allow("administrator")
def save(node: str) -> ResponseReturnValue:
    before = _node(node)
    left, top, right, bottom = (round(forms.required(edge, float) / 100, 4) for edge in EDGES)
    try:
        camera = Camera(
            source=checked_source(forms.text("source"), before.camera.source, before.remote),
            rotation=forms.choice("rotation", (0, 90, 180, 270)),
            smallest_face=forms.required("smallest_face", int),
            region=(left, top, right, bottom),
        )
    except ValueError as error:
        raise Refusal(str(error)) from error
    doors.save_node(current_store(), replace(before, name=forms.text("name"), camera=camera), actor())
    return done("Saved.", url_for(".edit", node=node))


@blueprint.post("/<node>/revoke")
@allow("administrator")
def revoke(node: str) -> ResponseReturnValue:
    door = _node(node).door
    doors.revoke_node(current_store(), node, actor())
    return done("The camera is removed, and its key no longer works.", url_for("doors.edit", door=door))


@blueprint.post("/<node>/join-file")
@allow("administrator")
def join_file(node: str) -> ResponseReturnValue:
    content = make_join_file(current_store(), _node(node).id, actor())
    return send_file(io.BytesIO(content), as_attachment=True, download_name=join_file_name(node))


def _node(node: str) -> Node:
    return doors.find_node(current_store(), node) or abort(404)
