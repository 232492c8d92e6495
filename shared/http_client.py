"""Makes HTTP calls to devices and other systems. Each call ends by one overall deadline.

An ordinary time-out applies to each read, so a peer that sends a byte a second never reaches it. Here the
call runs as a task that is cancelled at the deadline, whether it is looking up a name, connecting or reading.
"""

import asyncio
import logging
import socket
import ssl
import threading
import time
from collections.abc import AsyncGenerator, Coroutine, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import quote

import httpx

from shared.home import write_private

Cause = Literal["unknown host", "unreachable", "certificate", "timeout", "broken", "too large", "cancelled"]
Outcome = TypeVar("Outcome")

CERTIFICATES_FOLDER = "certificates"
CANCEL_POLL_SECONDS = 0.02
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME, which Python does not name

# The library logs each URL, and a URL can hold a password.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class HttpFailure(Exception):
    """A call got no whole answer. It never quotes the URL. `sent` says that the peer may have acted on it."""

    def __init__(self, cause: Cause, sent: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.sent = cause, sent


class HttpAnswer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class HttpLogin(httpx.DigestAuth):
    """Logs in by digest or Basic, whichever the peer asks for. It reuses a digest's nonce in later calls."""

    def __init__(self, name: str, password: str, basic_first: bool = False) -> None:
        super().__init__(name, password)
        self._basic, self._sends_basic = httpx.BasicAuth(name, password), basic_first

    async def async_auth_flow(self, request: httpx.Request) -> AsyncGenerator[httpx.Request, httpx.Response]:
        if self._sends_basic:
            next(self._basic.auth_flow(request))
        digest = self.auth_flow(request)
        response = yield next(digest)
        if response.status_code != 401:
            return
        challenges = [text.lower() for text in response.headers.get_list("www-authenticate")]
        if any(text.startswith("digest ") for text in challenges):
            self._sends_basic = False
            yield digest.send(response)
        # A peer that has asked for a digest before is not sent the password itself.
        elif not self._sends_basic and not self._last_challenge and challenges:
            self._sends_basic = True
            yield next(self._basic.auth_flow(request))


def http_call(
    method: str,
    url: str,
    *,
    seconds: float,
    body: bytes = b"",
    headers: Mapping[str, str] | None = None,
    login: HttpLogin | None = None,
    most_bytes: int = 0,
    certificate: str = "",
    connect_seconds: float | None = None,
    use_proxy: bool = False,
    cancel: threading.Event | None = None,
) -> HttpAnswer:
    """Returns the answer, whatever its status, or raises HttpFailure. It follows no redirect.

    With `most_bytes` at 0, the answer's body is not read. `certificate` is the only certificate to trust, as
    PEM; without it the public authorities are trusted. Setting `cancel` ends the call at once.
    """
    sent = False

    async def trace(step: str, _details: object) -> None:
        nonlocal sent
        sent |= step.endswith("send_request_headers.started")

    async def call() -> HttpAnswer:
        client = httpx.AsyncClient(
            auth=login,
            verify=_tls_context(certificate) if url.lower().startswith("https") else _trusting_nobody(),
            timeout=httpx.Timeout(None, connect=connect_seconds),
            trust_env=use_proxy,
            headers={"accept-encoding": "identity", "user-agent": "Facegate"},
        )
        options: dict[str, Any] = {"content": body, "headers": headers, "extensions": {"trace": trace}}
        async with client, client.stream(method, url, **options) as response:
            content = bytearray()
            if most_bytes:
                async for chunk in response.aiter_raw():
                    content += chunk
                    if len(content) > most_bytes:
                        raise HttpFailure("too large")
            return HttpAnswer(response.status_code, response.headers, bytes(content))

    try:
        return _run_until(call(), seconds, cancel)
    except HttpFailure as failure:
        cause = failure.cause
    # A malformed login challenge raises any of the built-in errors here.
    except (httpx.HTTPError, httpx.InvalidURL, OSError, KeyError, ValueError, NotImplementedError) as error:
        cause = _cause_of(error, sent)
    raise HttpFailure("unreachable" if cause == "timeout" and not sent else cause, sent)


def certificate_file(folder: Path, url: str) -> Path:
    return folder / CERTIFICATES_FOLDER / f"{quote(httpx.URL(url).netloc, safe='')}.pem"


def failure_in_words(failure: HttpFailure, seconds: float) -> str:
    """Returns words that follow the name of the peer."""
    return {
        "certificate": "has no trusted certificate, or does not speak HTTPS",
        "timeout": f"did not answer within {seconds:g} seconds",
        "broken": "broke off its answer",
        "too large": "sent too large an answer",
    }.get(failure.cause, "cannot be reached")


def trust_on_first_use(url: str, folder: Path, seconds: float) -> str:
    """Returns the `certificate` for calls to a device, and keeps it in a node's folder for later calls.

    It is empty for a device that a public authority vouches for, since such a certificate is renewed often.
    """
    target = httpx.URL(url)
    file = certificate_file(folder, url)
    if file.exists():
        return file.read_text()

    async def shown(context: ssl.SSLContext) -> str:
        _, writer = await asyncio.open_connection(target.host, target.port or 443, ssl=context)
        certificate = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
        writer.transport.abort()
        return ssl.DER_cert_to_PEM_cert(certificate)

    async def first_use() -> str:
        try:
            await shown(_tls_context(""))
        except ssl.SSLCertVerificationError:
            trusting = _trusting_nobody()
            trusting.verify_mode = ssl.CERT_NONE
            return await shown(trusting)
        return ""

    try:
        certificate = _run_until(first_use(), seconds, None)
    except (OSError, ValueError) as error:
        raise HttpFailure(_cause_of(error, sent=False)) from None
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_private(file, certificate.encode())
    return certificate


def _run_until(work: Coroutine[Any, Any, Outcome], seconds: float, cancel: threading.Event | None) -> Outcome:
    deadline = time.monotonic() + seconds

    async def watch() -> Outcome:
        task = asyncio.ensure_future(work)
        while not task.done():
            cancelled = cancel is not None and cancel.is_set()
            if cancelled or time.monotonic() >= deadline:
                while not task.done():  # the library can miss a cancellation that meets one of its own
                    task.cancel()
                    await asyncio.wait([task], timeout=CANCEL_POLL_SECONDS)
                if task.cancelled() or task.exception():
                    raise HttpFailure("cancelled" if cancelled else "timeout")
            await asyncio.wait([task], timeout=CANCEL_POLL_SECONDS)
        return task.result()

    loop = asyncio.new_event_loop()  # asyncio.run would wait for a name lookup that hangs
    try:
        return loop.run_until_complete(watch())
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()


def _trusting_nobody() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    return context


@cache
def _tls_context(certificate: str) -> ssl.SSLContext:
    if not certificate:
        return httpx.create_ssl_context()
    # A device is known by this very certificate, so its names, dates and issuer do not matter.
    context = _trusting_nobody()
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _NO_CHECK_TIME
    context.load_verify_locations(cadata=certificate)
    return context


def _cause_of(error: BaseException | None, sent: bool) -> Cause:
    if sent:
        return "broken"
    while error is not None:
        if isinstance(error, socket.gaierror):
            return "unknown host"
        if isinstance(error, ssl.SSLError):
            return "certificate"
        error = error.__cause__ or error.__context__
    return "unreachable"
