import socket

import pytest
from msgspec.structs import replace
from sites import wait_for

from facegate.broker import embedded_broker
from shared.errors import Refusal
from shared.home import Home
from shared.messages.bus import Bus
from shared.settings import read_settings


@pytest.fixture
def broker(tmp_path):
    return read_settings(Home(tmp_path)).broker


@pytest.mark.parametrize(
    ("login", "admitted"), [({}, True), ({"password": "guess"}, False), ({"username": ""}, False)]
)
def test_only_the_generated_password_gets_in(broker, login, admitted):
    bus = Bus(replace(broker, **login))
    with embedded_broker(broker):
        bus.start()
        wait_for(lambda: bus.fault != "not connected yet")
        assert bus.connected == admitted
        bus.stop()


def test_a_taken_port_is_refused_with_the_fix(broker):
    with socket.create_server(("127.0.0.1", broker.port)), pytest.raises(Refusal, match="set another port"):
        embedded_broker(broker).__enter__()
