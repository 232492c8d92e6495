"""The live page."""

from flask import Blueprint, render_template

from dashboard.auth import allow

blueprint = Blueprint("live", __name__)


@blueprint.get("/")
@allow("read-only")
def page() -> str:
    return render_template("layout.html")


@blueprint.get("/live/pulse")
@allow("read-only")
def pulse() -> dict[str, object]:
    return {"stamp": "", "alarms": 0, "calls": 0}
