"""Signs staff in at the site's OpenID Connect provider, through Authlib, with PKCE and a nonce."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.flask_client import FlaskIntegration, FlaskOAuth2App
from authlib.integrations.requests_client import OAuth2Session
from werkzeug.wrappers import Response

from shared.errors import Refusal
from shared.operations.provider import DISCOVERY, call_provider
from shared.store.staff.sign_in_settings import SignInSettings

# Anyone can start a sign-in. A provider that hangs must not take every thread from those with a password.
_places = threading.BoundedSemaphore(4)


class _DeadlineAdapter(requests.adapters.BaseAdapter):
    """Makes Authlib's calls end by one overall deadline."""

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        body = request.body.encode() if isinstance(request.body, str) else request.body or b""
        headers = {**request.headers, "Accept-Encoding": "identity"}
        answer = call_provider(request.method or "GET", request.url or "", body, headers)
        response = requests.Response()
        response.status_code, response.request, response.raw = answer.status, request, io.BytesIO(answer.body)
        response.headers["Content-Type"] = answer.headers.get("content-type", "")
        return response

    def close(self) -> None:
        pass


class _ProviderSession(OAuth2Session):
    def get_adapter(self, url: str) -> requests.adapters.BaseAdapter:
        return _DeadlineAdapter()


class _ProviderClient(FlaskOAuth2App):
    client_cls = _ProviderSession


def send_to_provider(settings: SignInSettings, way_back: str) -> Response:
    with _client(settings) as client:
        # Some providers send groups only when asked, and others refuse a scope that they do not know.
        has_groups = "groups" in client.load_server_metadata().get("scopes_supported", ())
        return client.authorize_redirect(
            way_back, scope=f"openid profile email{' groups' if has_groups else ''}"
        )


def verified_claims(settings: SignInSettings) -> dict[str, Any]:
    """Call it in the request with which the browser comes back from the provider."""
    with _client(settings) as client:
        audience = {"aud": {"essential": True, "values": [settings.client_id]}}
        token = client.authorize_access_token(claims_options=audience)
        # These come from the ID token, whose signature, audience and nonce were checked.
        claims = dict(token["userinfo"])
        if settings.claim not in claims and "userinfo_endpoint" in client.server_metadata:
            return {**client.userinfo(token=token), **claims}
        return claims


@contextmanager
def _client(settings: SignInSettings) -> Iterator[_ProviderClient]:
    if not settings.issuer:
        raise Refusal("this site has no sign-in provider")
    if not _places.acquire(blocking=False):
        raise Refusal("the provider is slow to answer: try again in a moment")
    try:
        yield _ProviderClient(
            FlaskIntegration("provider"),
            "provider",
            client_id=settings.client_id,
            client_secret=settings.client_secret or None,
            issuer=settings.issuer,
            server_metadata_url=settings.issuer.rstrip("/") + DISCOVERY,
            client_kwargs={"code_challenge_method": "S256"},
        )
    except AuthlibBaseError as error:
        if error.error == "mismatching_state":
            raise Refusal("that sign-in is out of date, or began in another browser: start again") from error
        raise Refusal(f"the sign-in at the provider failed ({str(error.error)[:60]})") from error
    except (requests.RequestException, KeyError, ValueError, RuntimeError) as error:
        raise Refusal(f"the provider {settings.provider} gave an answer that cannot be used") from error
    finally:
        _places.release()
