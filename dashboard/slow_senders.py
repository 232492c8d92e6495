"""Keeps slow senders from taking the threads that a guard's buttons need."""

import asyncio
from contextlib import nullcontext

from a2wsgi.asgi_typing import ASGIApp, Receive, ReceiveEvent, Scope, Send

from dashboard.auth import LARGEST_FORM

STALLED_SECONDS = 20.0
UPLOADS_AT_ONCE = 4


def wait_for_bodies(app: ASGIApp) -> ASGIApp:
    """A form gets its thread once all of it has come. Anything larger shares a few threads."""
    uploads = asyncio.Semaphore(UPLOADS_AT_ONCE)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            start, is_upload = await asyncio.wait_for(_start_of_body(receive), STALLED_SECONDS)
        except (TimeoutError, ConnectionError):
            await send({"type": "http.response.start", "status": 408, "headers": [(b"connection", b"close")]})
            await send({"type": "http.response.body", "body": b""})
            return
        unread: list[ReceiveEvent] = [{"type": "http.request", "body": start, "more_body": is_upload}]

        async def receive_in_time() -> ReceiveEvent:
            try:
                return unread.pop() if unread else await asyncio.wait_for(receive(), STALLED_SECONDS)
            except TimeoutError:
                return {"type": "http.disconnect"}

        async with uploads if is_upload else nullcontext():
            await app(scope, receive_in_time, send)

    return serve


async def _start_of_body(receive: Receive) -> tuple[bytes, bool]:
    """Returns the start of the body, and whether more is to come."""
    body, more = bytearray(), True
    while more and len(body) <= LARGEST_FORM:
        event = await receive()
        if event["type"] != "http.request":
            raise ConnectionError
        body += event["body"]
        more = event.get("more_body", False)
    return bytes(body), more
