"""Bulk import. The browser sends the files to preview and again to commit, so the server keeps none."""

import hashlib
from dataclasses import replace
from typing import get_args

import msgspec
from flask import Blueprint, render_template, request

from dashboard import forms
from dashboard.auth import LARGEST_UPLOAD, allow
from dashboard.context import actor, current_store
from dashboard.faces import portrait_url
from dashboard.list_uploads import import_upload
from dashboard.wording import capital
from recognizer.importing.report import Confirmation, ImportOptions, ImportReport
from recognizer.importing.sheet import UnknownHeadings
from shared.operations.list_mapping import MEANINGS
from shared.store.people.imports import ListMapping

blueprint = Blueprint("importing", __name__, url_prefix="/people/import")


@blueprint.get("")
@allow("administrator")
def form() -> str:
    return render_template("people/import.html", largest=LARGEST_UPLOAD)


@blueprint.post("")
@allow("administrator", LARGEST_UPLOAD)
def run() -> str:
    options = ImportOptions(
        consent=forms.text("consent"),
        encoding=forms.text("encoding"),
        mapping=_typed_mapping(),
        confirmed={kind: request.form.getlist(kind) for kind in get_args(Confirmation)},
        suspend_missing=forms.ticked("suspend_missing"),
        most_missing=forms.optional("most_missing", int),
    )
    # These answers change what rows do, so new ones are previewed before anything is saved.
    answers = [options.mapping, options.confirmed["corrected"], options.confirmed["new_person"]]
    seal = hashlib.sha256(msgspec.json.encode(answers, order="sorted")).hexdigest()
    is_unseen = forms.ticked("commit") and forms.text("previewed") not in ("", seal)
    options, cause = replace(options, commit=forms.ticked("commit") and not is_unseen), ""
    try:
        report = import_upload(current_store(), request.files.get("table"), options, actor())
    except UnknownHeadings as unknown:
        report, cause = ImportReport(unknown.headings), str(unknown)
    return render_template(
        "people/import_report.html",
        report=report,
        options=options,
        cause=cause,
        seal=seal,
        is_unseen=is_unseen,
        meanings={subject: [(one, capital(one)) for one in choices] for subject, choices in MEANINGS.items()},
        portrait_url=portrait_url,
    )


def _typed_mapping() -> ListMapping:
    """Reads the lists named `map:SUBJECT:SOURCE`. One that is left as it was sends nothing."""
    mapping: ListMapping = {}
    for name, meaning in request.form.items():
        if name.startswith("map:") and meaning:
            subject, _, source = name.removeprefix("map:").partition(":")
            mapping.setdefault(subject, {})[source] = meaning
    return mapping
