import json
import subprocess
import sys
from pathlib import Path

FAULTS = [
    "recognizer",
    "camera",
    "dashboard",
    "broker",
    "training",
    "full disk",
    "write lock",
    "cut off",
    "network cut",
    "restart while cut off",
    "revocation",
]


def test_one_fault_of_each_kind_breaks_no_safety_rule(program, mounting):
    program("mosquitto")
    command = [sys.executable, "-m", "benchmarks.soak", "--faults", str(len(FAULTS))]
    soak = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert soak.returncode == 0, soak.stdout + soak.stderr
    findings = json.loads(soak.stdout)
    assert findings["faults"] == dict.fromkeys(FAULTS, 1)
    assert min(findings["unlocks by face"], findings["unlocks by card"]) >= 3
    assert findings["granted offline"] >= 1
    assert set(findings["violations"].values()) == {0}
