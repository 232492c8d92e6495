"""Checks of the way to the recognizer, one step at a time, so that the step that fails can be named."""

import queue
import socket
import ssl
import time
from contextlib import suppress

from facegate.doctor.result import CheckResult
from shared.messages.bus import Bus
from shared.messages.device_channel import DeviceChannel
from shared.messages.node import ToNode
from shared.messages.sealing import Identity, Welcome
from shared.settings import Broker

PATIENCE_SECONDS = 5.0


def check_embedded_broker(broker: Broker, recognizer_runs: bool) -> CheckResult:
    if not recognizer_runs:
        try:
            socket.create_server(("127.0.0.1", broker.port)).close()
        except OSError as error:
            advice = "Set another port under [broker] in facegate.toml."
            return CheckResult(
                "broker", "fault", f"port {broker.port} cannot be used: {error.strerror}", advice
            )
    return CheckResult("broker", "ok", "Facegate's own, which runs with the recognizer")


def check_broker(broker: Broker, mend_settings: str) -> CheckResult:
    """`mend_settings` says where this machine's broker, login and CA come from."""
    place = f"{broker.host}:{broker.port}"
    try:
        _reach(broker)
    except ssl.SSLCertVerificationError as error:
        detail = f"the certificate of {place} is not trusted: {error.verify_message}"
        return CheckResult("broker", "fault", detail, mend_settings)
    except (ssl.SSLError, FileNotFoundError, ConnectionResetError) as error:
        return CheckResult("broker", "fault", f"no TLS with {place}: {error.strerror}", mend_settings)
    except (OSError, UnicodeError) as error:
        advice = "Start the broker, and check its name, its port and any firewall on the way."
        return CheckResult("broker", "fault", f"{place} cannot be reached: {error}", advice)
    if fault := _login_fault(broker):
        return CheckResult("broker", "fault", f"{place} answers, but {fault}", mend_settings)
    return CheckResult(
        "broker", "ok", f"{place} accepts this machine, {'with' if broker.tls else 'without'} TLS"
    )


def seconds_ahead_of_recognizer(identity: Identity) -> float | None:
    """Returns None if the recognizer does not answer. Asking does not disturb a running node."""
    answers: queue.SimpleQueue[float] = queue.SimpleQueue()

    def hear(message: object) -> None:
        if isinstance(message, Welcome):
            answers.put(time.time() - message.utc)

    channel, deadline = DeviceChannel(identity, ToNode, hear), time.monotonic() + PATIENCE_SECONDS
    channel.bus.start()
    try:
        while time.monotonic() < deadline:
            channel.greet()
            with suppress(queue.Empty):
                return answers.get(timeout=0.25)
        return None
    finally:
        channel.bus.stop()


def wait_until_connected(bus: Bus) -> None:
    """Also returns when the broker refuses, or stays silent for too long."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not bus.connected and "refused" not in bus.fault and time.monotonic() < deadline:
        time.sleep(0.02)


def _reach(broker: Broker) -> None:
    with socket.create_connection((broker.host, broker.port), PATIENCE_SECONDS) as connection:
        if broker.tls:
            context = ssl.create_default_context(cafile=broker.ca_file or None)
            context.wrap_socket(connection, server_hostname=broker.host).close()


def _login_fault(broker: Broker) -> str:
    bus = Bus(broker)
    bus.start()
    try:
        wait_until_connected(bus)
        return bus.fault and (bus.fault if "refused" in bus.fault else "not in MQTT 5, or only with TLS")
    finally:
        bus.stop()
