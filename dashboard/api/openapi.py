"""The OpenAPI description, made from the endpoints' own types."""

import re
from importlib.metadata import version
from types import NoneType
from typing import Any

import msgspec

from dashboard.api.endpoints import ENDPOINTS, FILE_TYPES, MOST_ROWS, Endpoint, Problem
from dashboard.auth import LARGEST_FORM, LARGEST_UPLOAD
from shared.store.integrations.tokens import SCOPES

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_PATH_PART = re.compile(r"<(int:)?(\w+)>")
_FILE = {"type": "string", "format": "binary"}
_PHOTOS = {"photos": {"type": "array", "items": _FILE}}
_UPLOADS = {
    "photos": {"type": "object", "required": ["photos"], "properties": _PHOTOS},
    "table": {"type": "object", "required": ["table"], "properties": {"table": _FILE, **_PHOTOS}},
}


def openapi_description() -> Schema:
    kinds: list[Any] = [Problem]
    kinds += [one.hints[part] for one in ENDPOINTS for part in ("body", "return") if part in one.hints]
    kinds += [field.type for one in ENDPOINTS for field in _query_fields(one)]
    kinds = [kind for kind in kinds if kind not in (NoneType, *FILE_TYPES)]
    made, components = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
    schemas = dict(zip(kinds, made, strict=True))
    paths: dict[str, Schema] = {}
    for one in ENDPOINTS:
        path = _PATH_PART.sub(r"{\2}", one.rule)
        paths.setdefault(path, {})[one.method.lower()] = _operation(one, schemas)
    limits = (
        f"Limits: {LARGEST_FORM:,} bytes of JSON or {LARGEST_UPLOAD:,} bytes of photos in a request,"
        f" and {MOST_ROWS} rows in an answer."
    )
    scopes = "\n".join(f"- `{scope}`: {allows}" for scope, allows in SCOPES.items())
    return {
        "openapi": "3.1.0",
        "info": {"title": "Facegate", "version": version("facegate"), "description": limits},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": scopes}},
        },
    }


def _operation(one: Endpoint, schemas: dict[Any, Schema]) -> Schema:
    def as_json(kind: Any) -> Schema:
        return {"application/json": {"schema": schemas[kind]}}

    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "integer" if number else "string"}}
        for number, name in _PATH_PART.findall(one.rule)
    ]
    in_query = [
        {"name": field.name, "in": "query", "required": field.required, "schema": schemas[field.type]}
        for field in _query_fields(one)
    ]
    success: Schema = {"description": "Done"}
    if (answer := one.hints["return"]) is not NoneType:
        success["content"] = {FILE_TYPES[answer]: {}} if answer in FILE_TYPES else as_json(answer)
    operation = {
        "operationId": one.view.__name__,
        "tags": [one.view.__module__.rpartition(".")[2]],
        "summary": one.description.partition("\n")[0],
        "description": one.description,
        "security": [{"token": [one.scope]}],
        "parameters": in_path + in_query,
        "responses": {
            str(one.status): success,
            "default": {"description": "Refused, with the cause", "content": as_json(Problem)},
        },
    }
    if "body" in one.hints:
        operation["requestBody"] = {"required": True, "content": as_json(one.hints["body"])}
    for part in one.hints.keys() & _UPLOADS.keys():
        operation["requestBody"] = {
            "required": True,
            "content": {"multipart/form-data": {"schema": _UPLOADS[part]}},
        }
    return operation


def _query_fields(one: Endpoint) -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(one.hints["query"]) if "query" in one.hints else ()
