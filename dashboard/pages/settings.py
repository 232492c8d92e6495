"""The site's settings."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_site, current_store
from dashboard.replies import done
from shared.errors import Refusal
from shared.operations.settings import change_settings, setting_fields, time_zones
from shared.store.site.settings import SETTINGS
from shared.vision.model_files import find_models

blueprint = Blueprint("settings", __name__, url_prefix="/settings")


@blueprint.get("")
@allow("administrator")
def form() -> str:
    return render_template(
        "admin/settings.html",
        zones=time_zones(),
        fields=setting_fields(current_site()),
        has_models=_has_models,
    )


@blueprint.post("")
@allow("administrator")
def save() -> ResponseReturnValue:
    typed = {name: forms.text(name) for name in SETTINGS if name in request.form}
    change_settings(current_store(), forms.edit(**typed), actor())
    return done("Saved.", url_for(".form"))


def _has_models() -> bool:
    try:
        return find_models(current_store().home.models_folder) is not None
    except Refusal:  # one is damaged or missing, and `facegate models` mends that too
        return False
