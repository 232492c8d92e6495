"""Runs the dashboard: the web server and its background work, in threads."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn
from a2wsgi import WSGIMiddleware
from flask import Flask

from dashboard.api.queueing import take_turns
from dashboard.app import create_app
from dashboard.context import Parts, TryClip
from dashboard.integrations.workers import running_integrations
from dashboard.jobs import nightly_jobs
from dashboard.slow_senders import wait_for_bodies
from dashboard.status import StatusWatch
from shared.dashboard_port import telling_port
from shared.errors import Refusal
from shared.exclusive import exclusively
from shared.home import Home
from shared.messages.recognizer_client import RecognizerClient
from shared.settings import Dashboard, is_loopback, read_settings
from shared.store.opening import open_store
from shared.store.staff.accounts import has_administrator

THREADS = 24


@contextmanager
def serving(home: Home, port: int | None, try_clip: TryClip, demo: bool = False) -> Iterator[str]:
    """Yields the address to open: the demo's signs straight in, and a new site's sets it up."""
    settings = read_settings(home).dashboard
    _refuse_unsafe(settings)
    with ExitStack() as stack:
        stack.enter_context(exclusively(home, "dashboard", f"a dashboard is already running for {home.path}"))
        store = stack.enter_context(open_store(home))
        listener = stack.enter_context(_listen(settings.host, settings.port if port is None else port))
        recognizer_client = stack.enter_context(RecognizerClient(home))
        watch = stack.enter_context(StatusWatch(home, recognizer_client))
        parts = Parts(home, recognizer_client, watch, try_clip, secrets.token_urlsafe(24), demo)
        stack.enter_context(web_server(create_app(parts), listener, settings))
        stack.enter_context(nightly_jobs(home, recognizer_client))
        stack.enter_context(running_integrations(home, recognizer_client, lambda: watch.status))
        stack.enter_context(telling_port(home, listener.getsockname()[1]))
        link = "demo" if demo else "" if has_administrator(store) else "set-up"
        yield _address(settings, listener.getsockname()[1]) + (link and f"{link}/{parts.link_token}")


@contextmanager
def web_server(app: Flask, listener: socket.socket, settings: Dashboard) -> Iterator[None]:
    """Uvicorn keeps connections and TLS handshakes in an event loop, so an idle one holds no thread."""
    config = uvicorn.Config(
        wait_for_bodies(take_turns(WSGIMiddleware(app, workers=THREADS))),  # type: ignore[arg-type]
        ssl_certfile=settings.certificate or None,
        ssl_keyfile=settings.private_key or None,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        timeout_graceful_shutdown=2,
    )
    try:
        config.load()
    except OSError as error:
        raise Refusal(f"cannot use the certificate {settings.certificate} or its key: {error}") from error
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="web server", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


def _refuse_unsafe(settings: Dashboard) -> None:
    if settings.private_key and not settings.certificate:
        raise Refusal("facegate.toml names the dashboard's private_key but not its certificate")
    if is_loopback(settings.host):
        return
    if settings.behind_proxy:
        raise Refusal(
            "with behind_proxy, leave the dashboard's host at 127.0.0.1 in facegate.toml:"
            " whoever reached it directly could pose as the proxy"
        )
    if not settings.certificate:
        raise Refusal(
            f'on host "{settings.host}" passwords and faces would cross the network readable: name a'
            " certificate and private_key under [dashboard] in facegate.toml (docs/install.md shows how)"
        )


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise Refusal(
            f"cannot use port {port} of {host}: {error.strerror}. Try another with --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def _address(settings: Dashboard, port: int) -> str:
    host = socket.gethostname() if settings.host in ("", "0.0.0.0", "::") else settings.host
    return f"{'https' if settings.certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{port}/"
