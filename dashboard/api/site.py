"""How the site is set up: doors, wiring, cameras and settings."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from dashboard.api.endpoints import Removed, Sent, endpoint, token_actor, with_optional_fields
from dashboard.context import current_site, current_store
from shared.operations import cameras, doors, settings
from shared.store.site.doors import Door, Node, all_nodes, get_door, get_node
from shared.store.site.settings import SETTINGS, Site
from shared.wiring import Camera, Wiring


class NewDoor(Sent, kw_only=True):
    name: str
    source: Annotated[str, Meta(description="The source of its first camera.")] = ""


@with_optional_fields(Door, without=("id", "wiring"))
class DoorSetup(Sent, kw_only=True):
    """`unlocked_during` is a schedule's id, and `lock_node` is the id of the camera that drives the lock."""


@with_optional_fields(Wiring)
class DoorWiring(Sent, kw_only=True):
    """The password can be set, but never read."""

    lock_node: str | UnsetType | None = UNSET


@with_optional_fields(Camera)
class CameraFields(Sent, kw_only=True):
    """The source's password can be set, but never read."""

    name: str | UnsetType = UNSET
    remote: bool | UnsetType = UNSET


class CameraSetup(CameraFields, kw_only=True):
    id: str
    door: int


@with_optional_fields(Site, without=set(Site.__struct_fields__) - set(SETTINGS))
class SiteSettings(Sent, kw_only=True):
    """These are the settings of `facegate set`."""


class DoorAdded(msgspec.Struct):
    id: int
    name: str
    camera: str | None


class JoinFile(msgspec.Struct):
    content: Annotated[str, Meta(description="Save it as a file for `facegate join`. It holds a key.")]


@endpoint("POST", "/doors", "site:write", status=201)
def add_door(body: NewDoor) -> DoorAdded:
    """Add a door with its first camera. It admits nobody until a rule says so."""
    added = doors.add_door(current_store(), body.name, token_actor(), body.source)
    return DoorAdded(added.id, added.name, added.lock_node)


@endpoint("GET", "/doors/<int:door>/setup", "site:read")
def get_door_setup(door: int) -> DoorSetup:
    """Get what can be changed of a door, apart from its wiring."""
    return DoorSetup(**doors.door_fields(get_door(current_store(), door)))


@endpoint("PATCH", "/doors/<int:door>", "site:write")
def change_door(door: int, body: DoorSetup) -> DoorSetup:
    """Change a door."""
    return DoorSetup(
        **doors.door_fields(doors.change_door(current_store(), door, body.edit(), token_actor()))
    )


@endpoint("DELETE", "/doors/<int:door>", "site:write")
def remove_door(door: int) -> Removed:
    """Remove a door with its cameras, rules and screens. Its events stay."""
    return Removed(doors.remove_door(current_store(), door, token_actor()))


@endpoint("GET", "/doors/<int:door>/wiring", "site:read")
def get_wiring(door: int) -> DoorWiring:
    """Get what is wired at a door."""
    return DoorWiring(**doors.wiring_fields(get_door(current_store(), door)))


@endpoint("PATCH", "/doors/<int:door>/wiring", "site:write")
def wire_door(door: int, body: DoorWiring) -> DoorWiring:
    """Change what is wired at a door. An empty text removes a part."""
    return DoorWiring(
        **doors.wiring_fields(doors.wire_door(current_store(), door, body.edit(), token_actor()))
    )


@endpoint("GET", "/cameras", "site:read")
def list_cameras() -> list[CameraSetup]:
    """List the cameras."""
    return [_camera_setup(node) for node in all_nodes(current_store())]


@endpoint("POST", "/doors/<int:door>/cameras", "site:write", status=201)
def add_camera(door: int, body: CameraFields) -> CameraSetup:
    """Add a camera to a door. It needs a name."""
    return _camera_setup(cameras.add_camera(current_store(), door, body.fields(), token_actor()))


@endpoint("PATCH", "/cameras/<camera>", "site:write")
def change_camera(camera: str, body: CameraFields) -> CameraSetup:
    """Change a camera."""
    return _camera_setup(cameras.change_camera(current_store(), camera, body.edit(), token_actor()))


@endpoint("DELETE", "/cameras/<camera>", "site:write")
def remove_camera(camera: str) -> Removed:
    """Remove a camera. Its key stops working at once."""
    lost = cameras.lost_with_camera(current_store(), get_node(current_store(), camera))
    cameras.revoke_node(current_store(), camera, token_actor())
    return Removed([lost] if lost else [])


@endpoint("POST", "/cameras/<camera>/accept-view", "site:write")
def accept_view(camera: str) -> CameraSetup:
    """Have a camera learn its scene anew, as soon as the doorway is empty."""
    return _camera_setup(cameras.accept_view(current_store(), camera, token_actor()))


@endpoint("POST", "/cameras/<camera>/join-file", "site:write")
def make_join_file(camera: str) -> JoinFile:
    """Make the join file of a camera on another machine."""
    return JoinFile(cameras.make_join_file(current_store(), camera, token_actor()).decode())


@endpoint("GET", "/settings", "site:read")
def get_settings() -> SiteSettings:
    """Get the site's settings."""
    return SiteSettings(**settings.setting_fields(current_site()))


@endpoint("PATCH", "/settings", "site:write")
def change_settings(body: SiteSettings) -> SiteSettings:
    """Change some of the site's settings, together or not at all."""
    site = settings.change_settings(current_store(), body.edit(), token_actor())
    return SiteSettings(**settings.setting_fields(site))


def _camera_setup(node: Node) -> CameraSetup:
    return CameraSetup(id=node.id, door=node.door, **cameras.camera_fields(node))
