"""Keeps other websites from reading or controlling the dashboard."""

from urllib.parse import urlsplit

from flask import Flask, Response, abort, request
from flask.sessions import SecureCookieSessionInterface
from werkzeug.middleware.proxy_fix import ProxyFix

from shared.settings import Dashboard, is_loopback

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " img-src 'self' blob: data:; media-src 'self' blob:; manifest-src 'self'; form-action 'self';"
    " base-uri 'none'; frame-ancestors 'none'",
    # The set-up link, the demo's link and searches for a name are all in the address.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(self), microphone=(), geolocation=()",
    # Faces and names must not outlive an erasure in a browser's cache.
    "Cache-Control": "no-store",
}


class Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def secure(app: Flask, settings: Dashboard) -> None:
    app.session_interface = Cookies()
    app.after_request(_add_headers)
    if settings.behind_proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=1, x_proto=1, x_host=1)  # type: ignore[method-assign]
        app.before_request(_refuse_plain_http)
    elif not settings.certificate:
        app.before_request(_refuse_other_names)


def _refuse_plain_http() -> None:
    if not request.is_secure and not is_loopback(request.remote_addr or ""):
        abort(403, "Open this dashboard with https://. Its proxy must send the X-Forwarded-Proto header.")


def _refuse_other_names() -> None:
    """Any site can point a name of its own at 127.0.0.1, and its pages would then count as ours."""
    if not is_loopback(urlsplit(request.host_url).hostname or ""):
        abort(421, "Open this dashboard as localhost, or set behind_proxy in facegate.toml.")


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if request.is_secure:
        response.headers["Strict-Transport-Security"] = "max-age=15552000"
    return response
