"""Declares an endpoint once. Its type hints both check the request and make its OpenAPI description."""

import inspect
from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, NewType, NoReturn, TypeVar, cast, get_type_hints

import msgspec
from flask import Blueprint, Response, abort, g, request
from werkzeug.datastructures import FileStorage

from dashboard.api.rate_limits import limit_bad_tokens, limit_calls
from dashboard.auth import LARGEST_FORM, LARGEST_UPLOAD, allow
from dashboard.context import current_site, current_store
from dashboard.rate_limiter import RateLimiter
from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.store.integrations.tokens import token_for

View = TypeVar("View", bound=Callable[..., Any])
Found = TypeVar("Found")
Jpeg = NewType("Jpeg", bytes)
Csv = NewType("Csv", object)  # an iterator of its pieces
FILE_TYPES: dict[Any, str] = {Jpeg: "image/jpeg", Csv: "text/csv"}

PREFIX = "/api/v1"
MOST_ROWS = 500

Id = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Rows = Annotated[int, msgspec.Meta(ge=1, le=MOST_ROWS)]
Moment = Annotated[
    datetime | None, msgspec.Meta(description="With no offset, it is in the site's time zone.")
]

blueprint = Blueprint("api", __name__)
blueprint.record(lambda setup: setup.app.extensions.update({"rate limiter": RateLimiter()}))


class Sent(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """A misspelt field is refused: ignoring `suspend` would leave someone their access."""

    def fields(self) -> dict[str, Any]:
        """Returns the fields without those that default to UNSET and were left out."""
        sent = msgspec.structs.asdict(self)
        return {name: value for name, value in sent.items() if value is not msgspec.UNSET}

    def edit(self) -> Edit:
        return Edit(self.fields())


class Removed(msgspec.Struct):
    with_it: Annotated[list[str], msgspec.Meta(description="What else the removal took, in words.")]


class Problem(msgspec.Struct):
    error: str


@dataclass(frozen=True)
class Endpoint:
    """A view takes its path's parts, and any of `query`, `body`, `photos` and `table`."""

    method: str
    rule: str
    scope: str
    status: int
    view: Callable[..., Any]
    hints: dict[str, Any]

    @property
    def description(self) -> str:
        return inspect.getdoc(self.view) or ""

    def serve(self, **arguments: Any) -> Response:
        require_scope(self.scope)
        try:
            arguments |= self._sent()
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            abort(400, f"The request is not as described in {PREFIX}/openapi.json: {error}")
        answer = self.view(**arguments)
        if answer is None:
            return Response(status=self.status)
        if self.hints["return"] in FILE_TYPES:
            return Response(answer, mimetype=FILE_TYPES[self.hints["return"]])
        return json_response(answer, self.status)

    def _sent(self) -> dict[str, Any]:
        sent: dict[str, Any] = {}
        if "query" in self.hints:
            sent["query"] = msgspec.convert(request.args.to_dict(), self.hints["query"], strict=False)
        if "body" in self.hints:
            sent["body"] = msgspec.json.decode(request.get_data(), type=self.hints["body"])
        if "photos" in self.hints:
            sent["photos"] = _uploaded_photos()
        if "table" in self.hints:
            sent["table"] = request.files.get("table")
        return sent


ENDPOINTS: list[Endpoint] = []


def endpoint(method: str, rule: str, scope: str, status: int = 200) -> Callable[[View], View]:
    def declare(view: View) -> View:
        hints = get_type_hints(view, include_extras=True)
        declared = Endpoint(method, PREFIX + rule, scope, status, view, hints)

        @allow("own key", LARGEST_UPLOAD if hints.keys() & {"photos", "table"} else LARGEST_FORM)
        def serve(**arguments: int | str) -> Response:
            return declared.serve(**arguments)

        blueprint.add_url_rule(declared.rule, view.__name__, serve, methods=[method])
        ENDPOINTS.append(declared)
        return view

    return declare


def with_optional_fields(record: type, without: Container[str] = ()) -> Callable[[type[Found]], type[Found]]:
    """Gives a body the fields of a record, each optional, so that the two cannot drift apart."""
    fields = [field for field in msgspec.structs.fields(record) if field.name not in without]
    optional = [(field.name, field.type | msgspec.UnsetType, msgspec.UNSET) for field in fields]

    def extend(body: type[Found]) -> type[Found]:
        about = {"__doc__": body.__doc__}
        made = msgspec.defstruct(body.__name__, optional, bases=(body,), namespace=about, kw_only=True)
        return cast(type[Found], made)

    return extend


def require_scope(scope: str) -> None:
    """Before the body is read. A browser's session never counts, so other sites' pages can do nothing."""
    given = request.authorization
    token = token_for(current_store(), given.token or "") if given and given.type == "bearer" else None
    if token is None:
        limit_bad_tokens()
        _turn_away(401, "Send a valid token, as `Authorization: Bearer TOKEN`.")
    limit_calls(token.actor, scope)
    if scope not in token.scopes:
        _turn_away(403, f"This token lacks the scope {scope}.")
    g.token = token


def token_actor() -> str:
    return cast(str, g.token.actor)


def seconds_of(moment: datetime | None) -> float | None:
    return moment.replace(tzinfo=moment.tzinfo or current_site().zone).timestamp() if moment else None


def existing(found: Found | None) -> Found:
    return abort(404) if found is None else found


def json_response(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, mimetype="application/json")


def _turn_away(status: int, why: str) -> NoReturn:
    response = json_response(Problem(why), status)
    response.headers["WWW-Authenticate"] = "Bearer"
    abort(response)


def _uploaded_photos() -> list[FileStorage]:
    if not (photos := request.files.getlist("photos")):
        raise Refusal("send one or more files as multipart/form-data, each in a field named photos")
    return photos
