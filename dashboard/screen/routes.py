"""The door screen's routes. Its cookie is good for these, and for its own door, only."""

import time
from typing import Annotated

import msgspec
from flask import (
    Blueprint,
    abort,
    g,
    jsonify,
    make_response,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from werkzeug.wrappers import Response

from dashboard.auth import allow
from dashboard.context import current_site, current_store, parts
from dashboard.screen.catalogues import catalogues
from dashboard.screen.prompt import Prompt, prompt_at, refusal_prompt
from shared.access.cards import CARD_LENGTHS
from shared.access.credentials import CodeKind
from shared.access.hints import Hint
from shared.errors import Refusal
from shared.languages import LANGUAGES
from shared.messages.staff import Call, Decided, EnterCode
from shared.operations.screens import pair_screen
from shared.operations.signing_in import end_session
from shared.reasons import Result
from shared.store.integrations.screens import screen_for
from shared.store.people.credentials import digests_for
from shared.store.site.doors import Door, get_door
from shared.store.staff.sessions import resume_session

LARGEST_REQUEST = 2000
COOKIE_SECONDS = 400 * 86_400  # the most that browsers allow, so each answer renews it

blueprint = Blueprint(
    "screen", __name__, url_prefix="/screen", static_folder="static", template_folder="templates"
)


class Code(msgspec.Struct):
    kind: CodeKind
    code: Annotated[str, msgspec.Meta(min_length=1, max_length=CARD_LENGTHS[-1])]


@blueprint.get("/")
@allow("own key")
def page() -> ResponseReturnValue:
    if (door := _paired_door()) is None:
        return redirect(url_for("screen.pairing_form"))
    return render_template(
        "screen/door.html",
        door=door,
        zone=current_site().time_zone,
        language=_language(),
        catalogues=catalogues(),
        hints=Hint,
    )


@blueprint.get("/pair")
@allow("anyone")
def pairing_form() -> str:
    """Opening the link changes nothing, since mail and chat programs open links by themselves."""
    return render_template("screen/pair.html", code=request.args.get("code", ""), problem="")


@blueprint.post("/pair")
@allow("anyone", LARGEST_REQUEST)
def pair() -> ResponseReturnValue:
    store, code = current_store(), request.form.get("code", "")
    try:
        secret = pair_screen(store, code)
    except Refusal as refusal:
        return render_template("screen/pair.html", code=code, problem=str(refusal)), 422
    # The tablet is about to hang in public, and whoever paired it may be signed in on it.
    if staff := resume_session(store, session.get("token", "")):
        end_session(store, staff.id, staff.name)
    session.clear()
    return _with_cookie(redirect(url_for("screen.page"), 303), secret)


@blueprint.get("/prompt")
@allow("own key")
def prompt() -> Response:
    return _show(_prompt(_own_door()))


@blueprint.post("/code")
@allow("own key", LARGEST_REQUEST)
def enter_code() -> Response:
    door = _own_door()
    try:
        entered = msgspec.json.decode(request.get_data(), type=Code)
    except (msgspec.DecodeError, UnicodeError):
        return _show("refused")
    digests = digests_for(parts().home, entered.kind, entered.code)
    card = entered.code if entered.kind == "badge" else ""
    return _ask(door, EnterCode(door.id, entered.kind, digests, reader=f"screen {g.screen.id}", card=card))


@blueprint.post("/call")
@allow("own key", LARGEST_REQUEST)
def call() -> Response:
    door = _own_door()
    return _ask(door, Call(door.id))


def _ask(door: Door, question: EnterCode | Call) -> Response:
    if parts().watch.status is None:
        return _show("down")
    try:
        decided = parts().recognizer_client.ask(question, Decided)
    except Refusal:
        return _show("down")
    if decided.result not in (Result.GRANTED, Result.WAITING):
        return _show(refusal_prompt(decided.reason))
    return _show("guard" if isinstance(question, Call) else _prompt(door))


def _prompt(door: Door) -> Prompt:
    return prompt_at(current_store(), door, parts().watch.status, time.time())


def _show(prompt: Prompt) -> Response:
    response = jsonify(show=prompt)
    response.headers["Content-Language"] = _language()
    return _with_cookie(response, request.cookies[_cookie_name()])


def _language() -> str:
    """Returns the language that is set for this screen, or else the tablet's first that it speaks."""
    # Werkzeug's own match would put a later "en" before a first "de-DE".
    tablets = (tag.partition("-")[0].lower() for tag, quality in request.accept_languages if quality)
    return next((code for code in (g.screen.language, *tablets) if code in LANGUAGES), "en")


def _paired_door() -> Door | None:
    g.screen = screen_for(current_store(), request.cookies.get(_cookie_name(), ""))
    return get_door(current_store(), g.screen.door) if g.screen else None


def _own_door() -> Door:
    door = _paired_door()
    # Another site's page cannot send JSON here without asking first, and is never told yes.
    if door is None or (request.method == "POST" and not request.is_json):
        abort(make_response(jsonify(error="This screen is not paired."), 401))
    return door


def _cookie_name() -> str:
    return f"facegate-screen-{parts().home.site_name}"


def _with_cookie(response: Response, secret: str) -> Response:
    response.set_cookie(
        _cookie_name(),
        secret,
        max_age=COOKIE_SECONDS,
        path=url_for("screen.page"),
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response
