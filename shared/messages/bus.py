"""A thin MQTT client that reconnects for ever and never queues."""

import logging
import secrets
import socket
import sys
from collections.abc import Callable
from typing import Any

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from shared.errors import Refusal
from shared.messages.sealing import LARGEST_MESSAGE
from shared.settings import Broker

log = logging.getLogger(__name__)

Handler = Callable[[mqtt.MQTTMessage], None]


class Bus:
    """Everything goes at QoS 0 in a clean session: what cannot be sent now is dropped, not sent late."""

    def __init__(
        self,
        broker: Broker,
        on_connect: Callable[[], None] = lambda: None,
        will: tuple[str, str] | None = None,
    ) -> None:
        self.fault = "not connected yet"  # empty while connected
        self._broker = broker
        self._after_connect = on_connect
        self._topics: set[str] = set()
        # The embedded broker speaks only 3.1.1. Version 5 lets us tell a shared one our size limit.
        self._client = mqtt.Client(
            CallbackAPIVersion.VERSION2,
            client_id=f"facegate{secrets.token_hex(7)}",
            protocol=mqtt.MQTTv311 if broker.embedded else mqtt.MQTTv5,
        )
        if broker.username:
            self._client.username_pw_set(broker.username, broker.password)
        if broker.tls:
            try:
                self._client.tls_set(ca_certs=broker.ca_file or None)
            except OSError as error:
                raise Refusal(f"cannot use the broker's CA file {broker.ca_file}: {error}") from error
        if will:
            self._client.will_set(*will, retain=True)
        self._client.reconnect_delay_set(min_delay=1, max_delay=2)
        self._client.on_socket_open = _send_without_delay
        self._client.on_connect = self._on_connect
        self._client.on_connect_fail = lambda *_: self._failed(f"it cannot be reached ({sys.exception()})")
        self._client.on_disconnect = self._on_disconnect

    @property
    def connected(self) -> bool:
        return not self.fault

    def start(self) -> None:
        limits = None
        if not self._broker.embedded:
            limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            limits.MaximumPacketSize = LARGEST_MESSAGE + 1024
        host = self._broker.host or "127.0.0.1"
        # Under version 5, paho would ask for a clean start on the first connection only.
        self._client.connect_async(host, self._broker.port, keepalive=10, clean_start=True, properties=limits)
        self._client.loop_start()

    def stop(self) -> None:
        self.fault = "stopped"
        self._client.disconnect()
        self._client.loop_stop()

    def subscribe(self, topic: str, handler: Handler) -> None:
        """The handler runs on the network thread, so it must be quick."""

        def guarded(_client: mqtt.Client, _userdata: Any, message: mqtt.MQTTMessage) -> None:
            try:
                handler(message)
            except Exception:  # one bad message must not end the network thread
                log.exception("A message could not be handled")

        self._topics.add(topic)
        self._client.message_callback_add(topic, guarded)
        self._client.subscribe(topic)

    def unsubscribe(self, topic: str) -> None:
        self._topics.discard(topic)
        self._client.message_callback_remove(topic)
        self._client.unsubscribe(topic)

    def publish(self, topic: str, payload: bytes | str, retain: bool = False) -> bool:
        return self.connected and self._client.publish(topic, payload, retain=retain).rc == 0

    def _on_connect(self, client: mqtt.Client, _data: Any, _flags: Any, code: ReasonCode, _: Any) -> None:
        if code.is_failure:
            self._failed(f"it refused the connection ({code})")
            return
        for topic in list(self._topics):
            client.subscribe(topic)
        self.fault = ""
        self._after_connect()

    def _on_disconnect(self, *_: Any) -> None:
        if self.connected:
            self._failed("the connection was lost")

    def _failed(self, why: str) -> None:
        # The embedded broker comes and goes with the recognizer, whose absence is reported as such.
        if why != self.fault and not self._broker.embedded:
            log.warning("No broker at %s:%s: %s. Trying again.", self._broker.host, self._broker.port, why)
        self.fault = why


def _send_without_delay(_client: mqtt.Client, _userdata: Any, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
