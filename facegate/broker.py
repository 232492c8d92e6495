"""The embedded MQTT broker: loopback only, behind a generated password."""

import asyncio
import hmac
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from amqtt.broker import Broker as Amqtt
from amqtt.errors import BrokerError
from amqtt.plugins.base import BaseAuthPlugin
from amqtt.session import Session

from shared.errors import Refusal
from shared.settings import Broker


class OnePassword(BaseAuthPlugin):  # type: ignore[misc]
    @dataclass
    class Config:
        password: str = ""

    async def authenticate(self, *, session: Session) -> bool:
        return hmac.compare_digest((session.password or "").encode(), self.config.password.encode())


@contextmanager
def embedded_broker(settings: Broker) -> Iterator[None]:
    # It logs every dropped connection as an error, and its sessions with their passwords.
    for name in ("amqtt", "transitions", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="broker", daemon=True)
    thread.start()
    try:
        broker = asyncio.run_coroutine_threadsafe(_started(settings), loop).result()
        try:
            yield
        finally:
            asyncio.run_coroutine_threadsafe(_shut_down(broker), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _started(settings: Broker) -> Amqtt:
    broker = Amqtt(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"127.0.0.1:{settings.port}"}},
            "plugins": {f"{__name__}.OnePassword": {"password": settings.password}},
            "session_expiry_interval": 0,  # every client has a new id, so no session is ever resumed
        }
    )
    try:
        await broker.start()
    except BrokerError as error:
        raise Refusal(
            f"the embedded broker cannot listen on port {settings.port}:"
            " set another port under [broker] in facegate.toml"
        ) from error
    return broker


async def _shut_down(broker: Amqtt) -> None:
    await asyncio.wait([asyncio.ensure_future(broker.shutdown())], timeout=2)
    leftovers = asyncio.all_tasks() - {asyncio.current_task()}
    for task in leftovers:
        task.cancel()
    if leftovers:
        await asyncio.wait(leftovers, timeout=1)
