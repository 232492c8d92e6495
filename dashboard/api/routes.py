"""Gathers the endpoints, and adds the three routes that are not JSON for a token."""

import importlib
import pkgutil

from flask import Response, current_app
from prometheus_client import generate_latest

from dashboard import api
from dashboard.api.endpoints import PREFIX, blueprint, json_response, require_scope
from dashboard.api.metrics import EventCounts, Scrape
from dashboard.api.openapi import openapi_description
from dashboard.auth import allow
from dashboard.context import current_store, parts
from shared.store.log.audit import revision

__all__ = ["blueprint"]

for module in pkgutil.iter_modules(api.__path__, "dashboard.api."):  # each declares its endpoints
    importlib.import_module(module.name)


@blueprint.get(f"{PREFIX}/openapi.json")
@allow("own key")
def description() -> Response:
    """Open to anyone: it is the same for every site."""
    return json_response(openapi_description())


@blueprint.get("/healthz")
@allow("own key")
def health() -> Response:
    """Open to anyone, so it says only whether the site can decide."""
    status = parts().watch.status
    working = status is not None and not status.has_fault and revision(current_store()) > 0
    return json_response({"ok": working}, 200 if working else 503)


@blueprint.get("/metrics")
@allow("own key")
def metrics() -> Response:
    require_scope("metrics:read")
    counts = current_app.extensions.setdefault("event counts", EventCounts())
    text = generate_latest(Scrape(current_store(), parts().watch.status, counts))
    return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")
