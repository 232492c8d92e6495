"""Lets an administrator require one-time codes, and set up the site's sign-in provider."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store
from dashboard.replies import done
from shared.operations.provider import change_sign_in, sign_in_fields
from shared.roles import ROLES
from shared.store.staff.sign_in_settings import groups_field, read_sign_in_settings

blueprint = Blueprint("sign_in_settings", __name__, url_prefix="/accounts/sign-in")

_GROUP_FIELDS = {groups_field(role): role for role in (*ROLES, "history")}


@blueprint.get("")
@allow("administrator")
def form() -> str:
    settings = read_sign_in_settings(current_store())
    return render_template(
        "admin/sign_in_settings.html",
        settings=settings,
        fields=sign_in_fields(settings),
        groups=_GROUP_FIELDS,
    )


@blueprint.post("")
@allow("administrator")
def save() -> ResponseReturnValue:
    secret = request.form.get("client_secret", "").strip()
    edit = forms.edit(
        require_code=forms.ticked("require_code"),
        **{name: forms.text(name) for name in ("issuer", "client_id", "claim")},
        **{
            name: tuple(filter(None, map(str.strip, forms.text(name).splitlines()))) for name in _GROUP_FIELDS
        },
        **{"client_secret": secret} if secret else {},
    )
    saved = change_sign_in(current_store(), edit, actor())
    advice = (
        " Try the provider in a private window: only a sign-in proves its settings." if saved.issuer else ""
    )
    return done(f"Saved.{advice}", url_for(".form"))
