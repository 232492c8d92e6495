"""Answers actions and errors. Pages send forms by script, so a refusal loses nothing that was typed."""

import logging
import sqlite3
from collections.abc import Iterable

from flask import Flask, flash, jsonify, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, TooManyRequests
from werkzeug.http import HTTP_STATUS_CODES
from werkzeug.wrappers import Response

from dashboard.auth import CodeRequired, may_use
from dashboard.wording import sentence
from shared.errors import NotFound, Refusal, os_error_in_words
from shared.messages.recognizer_client import RecognizerDown
from shared.operations.edits import EditConflict
from shared.operations.signing_in import TooManyTries
from shared.operations.unlocking import NotUnlocked

log = logging.getLogger(__name__)

_STATUSES = {NotFound: 404, EditConflict: 409, NotUnlocked: 409, TooManyTries: 429, RecognizerDown: 503}
_TITLES = {403: "Not allowed", 422: "That did not work"}


def from_script() -> bool:
    return "X-Script" in request.headers


def done(message: str, location: str) -> Response:
    """Goes on to a page, which shows the message. A form marked `data-stay` shows it where it is."""
    if request.headers.get("X-Script") == "stay":
        return jsonify(message=message)
    if message:
        flash(message)
    return jsonify(location=location) if from_script() else redirect(location, 303)


def csv_download(name: str, chunks: Iterable[str]) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return Response(chunks, mimetype="text/csv", headers=headers)


def answer_errors(app: Flask) -> None:
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPException, _not_served)
    app.register_error_handler(sqlite3.OperationalError, _database_failed)
    app.register_error_handler(OSError, _file_failed)
    app.register_error_handler(OverflowError, lambda _: _problem("That number is too large.", 400))


def _refused(refusal: Refusal) -> ResponseReturnValue:
    if isinstance(refusal, RecognizerDown) and from_script():
        advice = "If a door must open, use the key. Tell the administrator."
        return _problem(f"The recognizer does not answer. {advice}", _STATUSES[RecognizerDown])
    return _problem(sentence(refusal), _STATUSES.get(type(refusal), 422))


def _database_failed(error: sqlite3.OperationalError) -> ResponseReturnValue:
    log.error("The database cannot be used: %s", error)
    return _problem(f"The database cannot be used just now ({error}). Try again.", 503)


def _file_failed(error: OSError) -> ResponseReturnValue:
    log.error("A file cannot be used: %s", error)
    # Only those who run the site may learn where its files are.
    return _problem(
        sentence(
            os_error_in_words(error)
            if may_use("settings.form")
            else f"the server cannot use its files: {error.strerror}"
        ),
        503,
    )


def _not_served(error: HTTPException) -> ResponseReturnValue:
    message = error.description or ""
    if isinstance(error, CodeRequired) and not _wants_json():
        return redirect(url_for("one_time_code.form"), 303)
    if error.code == 401 and not _wants_json():
        wanted = request.full_path.rstrip("?") if request.method == "GET" and request.path != "/" else None
        return redirect(url_for("signing_in.form", next=wanted), 303)
    if isinstance(error, CSRFError):
        message = "This page is out of date. Reload it and try again."
    elif isinstance(error, RequestEntityTooLarge):
        message = f"That is too much to send at once: the limit is {request.max_content_length:,} bytes."
    elif error.code == 404:
        message = "There is nothing here. It may have expired or been erased."
    elif error.code == 500:
        message = "Something went wrong in the dashboard. Its log has the details."
    response = make_response(_problem(message, error.code or 500))
    if isinstance(error, TooManyRequests):
        response.retry_after = error.retry_after
    return response


def _wants_json() -> bool:
    return from_script() or request.path.startswith("/api/")


def _problem(message: str, status: int) -> ResponseReturnValue:
    if _wants_json():
        return jsonify(error=message), status
    title = _TITLES.get(status) or HTTP_STATUS_CODES[status].capitalize()
    return render_template("error.html", title=title, message=message), status
