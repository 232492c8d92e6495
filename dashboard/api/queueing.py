"""Makes API calls take turns, since every busy thread slows the thread that decides at the doors."""

import asyncio
import re
from contextlib import AsyncExitStack

from a2wsgi.asgi_typing import ASGIApp, Receive, Scope, Send, SendEvent

CALLS_AT_ONCE = 2  # that read, and as many that write
PAUSE_SECONDS = 1.0
GIVE_WAY_SECONDS = 0.2  # the longest that a call waits for urgent ones to finish

_LIMITED = re.compile(r"/api/|/metrics$")
_URGENT = re.compile(r"/(present|unlock|answer|lockdown|hold|evacuation)$")


def take_turns(app: ASGIApp) -> ASGIApp:
    """Calls about a door's lock skip the queue. A 429 is sent late, which slows a client that ignores it."""
    readers, writers = asyncio.Semaphore(CALLS_AT_ONCE), asyncio.Semaphore(CALLS_AT_ONCE)

    urgent: set[asyncio.Future[None]] = set()

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _LIMITED.match(scope["path"]):
            return await app(scope, receive, send)
        async with AsyncExitStack() as turn:

            async def send_after_turn(event: SendEvent) -> None:
                if event["type"] == "http.response.start":
                    await turn.aclose()  # so that a slow reader holds nobody up
                    if event["status"] == 429:
                        await asyncio.sleep(PAUSE_SECONDS)
                await send(event)

            if _URGENT.search(scope["path"]):
                urgent.add(answered := asyncio.get_running_loop().create_future())
                turn.callback(urgent.discard, answered)
                turn.callback(answered.set_result, None)
            else:
                await turn.enter_async_context(readers if scope["method"] == "GET" else writers)
                if urgent:
                    await asyncio.wait(urgent, timeout=GIVE_WAY_SECONDS)
            return await app(scope, receive, send_after_turn)

    return serve
