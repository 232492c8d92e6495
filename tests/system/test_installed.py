"""The built wheel is whole, and its demo needs neither the checkout nor a network."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGES = ("facegate", "camera_node", "recognizer", "dashboard", "shared")
OFFLINE_DEMO = """
import os, sys

def only_loopback(event, arguments):
    host = {"socket.connect": lambda: arguments[1][0], "socket.getaddrinfo": lambda: arguments[0]}.get(event)
    if host and host() != "127.0.0.1":
        print("reached for", arguments, flush=True)
        os._exit(3)

sys.addaudithook(only_loopback)
import facegate.cli.main
assert facegate.cli.main.__file__.startswith(os.environ["PYTHONPATH"])
facegate.cli.main.main()
"""


def test_the_demo_runs_from_the_wheel_with_no_network(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        files = (file for package in PACKAGES for file in (CHECKOUT / package).rglob("*") if file.is_file())
        sources = {file.relative_to(CHECKOUT).as_posix() for file in files if "__pycache__" not in file.parts}
        assert sources <= set(wheel.namelist())

    environment = {name: value for name, value in os.environ.items() if not name.startswith("FACEGATE_")}
    demo = subprocess.run(
        [sys.executable, "-c", OFFLINE_DEMO, "demo", "--seconds", "10"],
        cwd=tmp_path,
        env=environment
        | {"PYTHONPATH": str(tmp_path / "installed"), "XDG_DATA_HOME": str(tmp_path / "data")},
        capture_output=True,
        text=True,
    )
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert "http://127.0.0.1:" in demo.stdout
    assert " granted " in demo.stdout
    assert " denied " in demo.stdout
    assert not (tmp_path / "data").exists()
