"""The administrator's page for door screens, alerts, webhooks, Home Assistant and API tokens."""

from typing import NamedTuple

from flask import Blueprint, render_template, request, url_for
from werkzeug.wrappers import Response

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.integrations.alerts import send_test_alert
from dashboard.integrations.webhooks import send_test
from dashboard.replies import done
from shared.alarm_kinds import ALARM_KINDS
from shared.languages import LANGUAGES
from shared.operations import screens, tokens
from shared.operations import webhooks as operations
from shared.operations.edits import Edit
from shared.operations.home_assistant import change_home_assistant, home_assistant_fields
from shared.settings import is_loopback, read_settings
from shared.store.integrations import webhooks
from shared.store.integrations.home_assistant import link_state, read_home_assistant
from shared.store.integrations.screens import all_screens
from shared.store.integrations.tokens import SCOPES, all_tokens
from shared.store.names import with_id
from shared.store.site.doors import all_doors

blueprint = Blueprint("integrations", __name__, url_prefix="/integrations", template_folder="templates")


class ShownOnce(NamedTuple):
    title: str
    secret: str
    advice: str


@blueprint.get("/")
@allow("administrator")
def overview(once: ShownOnce | None = None) -> str:
    store = current_store()
    home_assistant = read_home_assistant(store)
    return render_template(
        "integrations/overview.html",
        once=once,
        doors={door.id: door.name for door in all_doors(store)},
        languages=LANGUAGES,
        screens=all_screens(store),
        webhooks=webhooks.all_webhooks(store),
        alert_channels=webhooks.alert_channels(store),
        waiting={one.id: webhooks.waiting_deliveries(store, one.id) for one in webhooks.all_receivers(store)},
        alarm_kinds=ALARM_KINDS,
        alert_examples=operations.ALERT_EXAMPLES,
        escalation_minutes=webhooks.escalation_minutes(store),
        home_assistant=home_assistant,
        home_assistant_fields=home_assistant_fields(home_assistant),
        link=link_state(store),
        tokens=all_tokens(store),
        scopes=SCOPES,
    )


@blueprint.post("/screens")
@allow("administrator")
def add_screen() -> str:
    screen, code = screens.add_screen(
        current_store(), forms.required("door", int), forms.text("name"), actor(), forms.text("language")
    )
    link = url_for("screen.pairing_form", code=code, _external=True)
    advice = "Open it on the tablet within an hour. It works once."
    web = read_settings(parts().home).dashboard
    if is_loopback(web.host) and not web.behind_proxy:
        advice += " Only this machine can reach the dashboard until it has a host and certificate."
    return overview(ShownOnce(f"The pairing link of {screen.name}", link, advice))


@blueprint.post("/screens/<int:screen>/language")
@allow("administrator")
def set_screen_language(screen: int) -> Response:
    screens.set_language(current_store(), screen, forms.text("language"), actor())
    return _back("Saved.")


@blueprint.post("/screens/<int:screen>/revoke")
@allow("administrator")
def revoke_screen(screen: int) -> Response:
    screens.revoke_screen(current_store(), screen, actor())
    return _back("The screen is unpaired.")


@blueprint.post("/webhooks")
@allow("administrator")
def add_webhook() -> str:
    wanted = webhooks.Webhook(
        name=forms.text("name"),
        url=forms.text("url"),
        sends=forms.choice("sends", webhooks.SENDS),
        pictures=forms.ticked("pictures"),
    )
    added = operations.add_webhook(current_store(), wanted, actor())
    secret = webhooks.signing_secret(parts().home, added)
    advice = "The receiver checks each message with it, by any Standard Webhooks library."
    return overview(ShownOnce(f"The signing secret of {added.name}", secret, advice))


@blueprint.post("/webhooks/<webhook>/test")
@allow("administrator")
def test_webhook(webhook: str) -> Response:
    send_test(parts().home, with_id(webhooks.all_webhooks(current_store()), webhook, "webhook"))
    return _back("The endpoint took the test message.")


@blueprint.post("/webhooks/<webhook>/remove")
@allow("administrator")
def remove_webhook(webhook: str) -> Response:
    operations.remove_webhook(current_store(), webhook, actor())
    return _back("The webhook is removed.")


@blueprint.post("/alerts")
@allow("administrator")
def add_alert_channel() -> Response:
    wanted = webhooks.Webhook(
        name=forms.text("name"),
        url=forms.text("url"),
        sends=forms.choice("sends", webhooks.SENDS),
        pictures=forms.ticked("pictures"),
        alarm_kinds=tuple(kind for kind in ALARM_KINDS if kind in request.form.getlist("kinds")),
    )
    added = operations.add_alert_channel(current_store(), wanted, actor())
    return _back(f"{added.name} is added. Press Test to see whether its alerts arrive.")


@blueprint.post("/alerts/<channel>/test")
@allow("administrator")
def test_alert_channel(channel: str) -> Response:
    chosen = with_id(webhooks.alert_channels(current_store()), channel, "alert channel")
    send_test_alert(chosen)
    return _back(f"{chosen.service} accepted the test alert. Check that it arrived.")


@blueprint.post("/alerts/<channel>/remove")
@allow("administrator")
def remove_alert_channel(channel: str) -> Response:
    operations.remove_alert_channel(current_store(), channel, actor())
    return _back("The alert channel is removed.")


@blueprint.post("/escalation")
@allow("administrator")
def set_escalation() -> Response:
    operations.change_escalation(current_store(), forms.edit(minutes=forms.required("minutes", int)), actor())
    return _back("Saved.")


@blueprint.post("/home-assistant")
@allow("administrator")
def save_home_assistant() -> Response:
    password = request.form.get("password")
    edit = forms.edit(
        on=True,
        port=forms.optional("port", int) or 0,
        unlock_doors=sorted(forms.numbers("unlock_doors")),
        **{name: forms.text(name) for name in ("host", "username", "ca_file", "prefix")},
        **{name: forms.ticked(name) for name in ("tls", "pictures")},
        **{"password": password} if password else {},
    )
    if change_home_assistant(current_store(), edit, actor()).on:
        return _back("Saved. The Home Assistant card shows whether it connects.")
    return _back("Nothing was saved, because someone else switched Home Assistant off meanwhile.")


@blueprint.post("/home-assistant/off")
@allow("administrator")
def switch_home_assistant_off() -> Response:
    change_home_assistant(current_store(), Edit({"on": False}), actor())
    return _back("Home Assistant is switched off.")


@blueprint.post("/tokens")
@allow("administrator")
def add_token() -> str:
    token, secret = tokens.add_token(
        current_store(), forms.text("name"), request.form.getlist("scopes"), actor()
    )
    advice = "Send it in the header “Authorization: Bearer”."
    return overview(ShownOnce(f"The token {token.name}", secret, advice))


@blueprint.post("/tokens/<int:token>/revoke")
@allow("administrator")
def revoke_token(token: int) -> Response:
    tokens.revoke_token(current_store(), token, actor())
    return _back("The token no longer works.")


def _back(message: str) -> Response:
    return done(message, url_for("integrations.overview"))
