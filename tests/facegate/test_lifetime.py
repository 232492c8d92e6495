import subprocess
import sys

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
