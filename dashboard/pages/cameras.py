"""A door's cameras: their source, and where in the picture faces count."""

import io

from flask import Blueprint, render_template, send_file, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.notices import camera_state
from dashboard.replies import done
from shared.joining import join_file_name
from shared.messages.health import NodeHealth
from shared.operations import cameras
from shared.scene_checks import scene_checks
from shared.store.site import doors

blueprint = Blueprint("cameras", __name__, url_prefix="/cameras")
blueprint.add_app_template_filter(cameras.camera_fields)
blueprint.add_app_template_filter(scene_checks)

EDGES = ("left", "top", "right", "bottom")


@blueprint.post("")
@allow("administrator")
def add() -> ResponseReturnValue:
    fields = {"name": forms.text("name"), "source": forms.text("source"), "remote": forms.ticked("remote")}
    added = cameras.add_camera(current_store(), forms.required("door", int), fields, actor())
    return done("Added.", url_for(".edit", node=added.id))


@blueprint.get("/<node>")
@allow("administrator")
def edit(node: str) -> str:
    found = doors.get_node(current_store(), node)
    return render_template(
        "doors/camera.html",
        node=found,
        door=doors.get_door(current_store(), found.door),
        lost=cameras.lost_with_camera(current_store(), found),
        state=camera_state(parts().watch.status, node),
        health=_health(node),
        edges=list(zip(EDGES, found.camera.region, strict=True)),
    )


@blueprint.post("/<node>")
@allow("administrator")
def save(node: str) -> ResponseReturnValue:
    edit = forms.edit(
        name=forms.text("name"),
        source=forms.text("source"),
        rotation=forms.choice("rotation", (0, 90, 180, 270)),
        smallest_face=forms.required("smallest_face", int),
        region=tuple(round(forms.required(edge, float) / 100, 4) for edge in EDGES),
    )
    cameras.change_camera(current_store(), node, edit, actor())
    return done(
        "Saved." if _health(node) else "Saved. It takes effect when the camera's node is running.",
        url_for(".edit", node=node),
    )


@blueprint.post("/<node>/accept-view")
@allow("administrator")
def accept_view(node: str) -> ResponseReturnValue:
    cameras.accept_view(current_store(), node, actor())
    when = "the doorway is empty" if _health(node) else "it runs and the doorway is empty"
    return done(f"The camera learns its view as soon as {when}.", url_for(".edit", node=node))


@blueprint.post("/<node>/revoke")
@allow("administrator")
def revoke(node: str) -> ResponseReturnValue:
    found = doors.get_node(current_store(), node)
    lost = cameras.lost_with_camera(current_store(), found)
    cameras.revoke_node(current_store(), node, actor())
    return done(
        f"{found.name} is removed, and its key no longer works. {lost}",
        url_for("doors.edit", door=found.door),
    )


@blueprint.post("/<node>/join-file")
@allow("administrator")
def join_file(node: str) -> ResponseReturnValue:
    content = cameras.make_join_file(current_store(), node, actor())
    return send_file(io.BytesIO(content), as_attachment=True, download_name=join_file_name(node))


def _health(node: str) -> NodeHealth | None:
    status = parts().watch.status
    return status.nodes.get(node) if status else None
