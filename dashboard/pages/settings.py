"""The site's settings."""

from functools import cache
from zoneinfo import available_timezones

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.replies import done
from shared.store.site.settings import SETTINGS, change_site

blueprint = Blueprint("settings", __name__, url_prefix="/settings")


@blueprint.get("")
@allow("administrator")
def form() -> str:
    return render_template("admin/settings.html", zones=_zones())


@blueprint.post("")
@allow("administrator")
def save() -> ResponseReturnValue:
    change_site(
        current_store(), actor(), **{name: forms.text(name) for name in SETTINGS if name in request.form}
    )
    return done("Saved.", url_for(".form"))


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())
