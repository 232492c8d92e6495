import subprocess
import sys

import argon2

from shared.passwords import is_password


def test_a_password_is_hashed_at_the_cost_that_owasp_asks_for():
    """It runs in a new process, because the other tests hash at a lower cost."""
    script = "from shared.passwords import hash_password; print(hash_password('a long way home'), end='')"
    hashed = subprocess.check_output([sys.executable, "-c", script], text=True)
    cost = argon2.extract_parameters(hashed)
    assert (cost.type, cost.memory_cost, cost.time_cost) == (argon2.Type.ID, 19 * 1024, 2)
    assert is_password(hashed, "a long way home")
    assert not is_password(hashed, "a long way Home")
