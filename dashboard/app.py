"""Puts the dashboard's pages together."""

from flask import Flask
from jinja2 import StrictUndefined

from dashboard import auth, history, wording
from dashboard.api.routes import blueprint as api
from dashboard.context import Parts, close_store, current_site
from dashboard.integrations.pages import blueprint as integrations
from dashboard.navigation import menu
from dashboard.notices import current_notices
from dashboard.pages import page_blueprints
from dashboard.replies import answer_errors, from_script
from dashboard.screen.routes import blueprint as screen
from dashboard.security import secure
from shared.operations.edits import plain
from shared.settings import read_settings
from shared.store.staff.sessions import LONGEST_SECONDS


def create_app(parts: Parts) -> Flask:
    """The site's database must have been opened once, by `open_store`."""
    app = Flask("dashboard")
    app.extensions["facegate"] = parts
    app.config.update(
        SECRET_KEY=parts.home.device_secret("cookies"),
        # Browsers share cookies between ports, so two sites on one machine need two names.
        SESSION_COOKIE_NAME=f"facegate-{parts.home.secret('cookie name').hex()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=LONGEST_SECONDS,
        MAX_CONTENT_LENGTH=auth.LARGEST_FORM,
        MAX_FORM_PARTS=auth.MOST_FILES,
        WTF_CSRF_CHECK_DEFAULT=False,  # `check_access` does it, once it knows who is asking
        WTF_CSRF_TIME_LIMIT=None,  # a wall screen stays on one page for weeks
        WTF_CSRF_SSL_STRICT=False,  # that check needs a Referer, which we ask browsers not to send
    )
    secure(app, read_settings(parts.home).dashboard)
    auth.csrf.init_app(app)
    app.before_request(auth.check_access)
    app.teardown_appcontext(close_store)
    answer_errors(app)
    _set_up_templates(app, parts)
    for blueprint in (*page_blueprints(), integrations, api, screen):
        app.register_blueprint(blueprint)
    return app


def _set_up_templates(app: Flask, parts: Parts) -> None:
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        may_use=auth.may_use,
        may_look_back=history.may_look_back,
        may_see_roll_call=history.may_see_roll_call,
        menu=menu,
        site=current_site,
        demo=parts.demo,
    )
    app.jinja_env.globals.update(notices=current_notices, from_script=from_script, options=wording.options)
    for function in (*wording.FILTERS, plain):
        app.add_template_filter(function)
