"""The administrator's page for door screens, webhooks, Home Assistant and API tokens."""

from typing import NamedTuple

from flask import Blueprint, render_template, request, url_for
from werkzeug.wrappers import Response

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.integrations.webhooks import send_test
from dashboard.replies import done
from shared.settings import Broker, is_loopback, read_settings
from shared.store.integrations import home_assistant, screens, tokens, webhooks
from shared.store.integrations.home_assistant import HomeAssistant
from shared.store.names import pick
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
    return render_template(
        "integrations/overview.html",
        once=once,
        doors={door.id: door.name for door in all_doors(store)},
        screens=screens.all_screens(store),
        webhooks=[(one, webhooks.waiting_deliveries(store, one.id)) for one in webhooks.all_webhooks(store)],
        escalation_minutes=webhooks.escalation_minutes(store),
        home_assistant=home_assistant.read_home_assistant(store),
        link=home_assistant.link_state(store),
        tokens=tokens.all_tokens(store),
        scopes=tokens.SCOPES,
    )


@blueprint.post("/screens")
@allow("administrator")
def add_screen() -> str:
    screen, code = screens.add_screen(
        current_store(), forms.required("door", int), forms.text("name"), actor()
    )
    link = url_for("screen.pairing_form", code=code, _external=True)
    advice = "Open it on the tablet within an hour. It works once."
    web = read_settings(parts().home).dashboard
    if is_loopback(web.host) and not web.behind_proxy:
        advice += " Only this machine can reach the dashboard until it has a host and certificate."
    return overview(ShownOnce(f"The pairing link of {screen.name}", link, advice))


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
    added = webhooks.add_webhook(current_store(), wanted, actor())
    secret = webhooks.signing_secret(parts().home, added)
    advice = "The receiver checks each message with it, by any Standard Webhooks library."
    return overview(ShownOnce(f"The signing secret of {added.name}", secret, advice))


@blueprint.post("/webhooks/<webhook>/test")
@allow("administrator")
def test_webhook(webhook: str) -> Response:
    send_test(parts().home, pick(webhooks.all_webhooks(current_store()), webhook, "webhook"))
    return _back("The endpoint took the test message.")


@blueprint.post("/webhooks/<webhook>/remove")
@allow("administrator")
def remove_webhook(webhook: str) -> Response:
    webhooks.remove_webhook(current_store(), webhook, actor())
    return _back("The webhook is removed.")


@blueprint.post("/escalation")
@allow("administrator")
def set_escalation() -> Response:
    webhooks.set_escalation_minutes(current_store(), forms.required("minutes", int), actor())
    return _back("Saved.")


@blueprint.post("/home-assistant")
@allow("administrator")
def save_home_assistant() -> Response:
    before = home_assistant.read_home_assistant(current_store()).broker
    host, username = forms.text("host"), forms.text("username")
    # The page never holds the password, and it must not follow the login to another broker.
    kept = before.password if (host, username) == (before.host, before.username) else ""
    broker = Broker(
        host=host,
        port=forms.optional("port", int) or 0,
        username=username,
        password=request.form.get("password") or kept,
        tls=forms.ticked("tls"),
        ca_file=forms.text("ca_file"),
    )
    settings = HomeAssistant(
        on=True,
        broker=broker,
        prefix=forms.text("prefix"),
        pictures=forms.ticked("pictures"),
        unlock_doors=tuple(forms.numbers("unlock_doors")),
    )
    home_assistant.save_home_assistant(current_store(), settings, actor())
    return _back("Home Assistant is switched on.")


@blueprint.post("/home-assistant/off")
@allow("administrator")
def switch_home_assistant_off() -> Response:
    home_assistant.save_home_assistant(current_store(), HomeAssistant(), actor())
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
