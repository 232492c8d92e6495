import signal
import subprocess
import sys

import pytest
from relay_stand_ins import HttpRelayStandIn
from sites import Service, facegate, wait_for

DYING_SERVICE = """
import threading
from facegate.lifetime import Lifetime

lifetime = Lifetime()
threading.Thread(target=lambda: 1 / 0, name="worker").start()
lifetime.wait()
"""


def test_a_dead_thread_ends_its_process():
    done = subprocess.run([sys.executable, "-c", DYING_SERVICE], capture_output=True, text=True, timeout=60)
    assert done.returncode != 0
    assert 'the thread "worker" died' in done.stderr


@pytest.fixture
def not_under_nohup():
    """A service inherits an ignored SIGHUP from the tests' own process, and rightly goes on ignoring it."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


@pytest.mark.parametrize("name", ["SIGHUP", "SIGQUIT"])
def test_a_signal_in_mid_pulse_switches_off_a_relay_that_has_no_timer(store, name, not_under_nohup):
    with HttpRelayStandIn("http") as relay:
        relay.ignores_timer = True
        facegate(store.home.path, "door", "wire", "1", "--lock=http", "--pulse=60", *_options(relay.wiring()))
        with Service(store.home.path, "run", "--port", 0) as service:
            service.line_with("Dashboard")
            wait_for(lambda: facegate(store.home.path, "unlock", "1", check=False).returncode == 0)
            wait_for(lambda: relay.is_on)
            service.process.send_signal(signal.SIGTSTP)  # Ctrl-Z must not freeze it
            service.process.send_signal(getattr(signal, name))
            assert service.process.wait(60) == 0
        assert relay.changes == [True, False]


def _options(wiring):
    return [
        "--address",
        wiring.address,
        "--on-command",
        wiring.on_command,
        "--off-command",
        wiring.off_command,
    ]
