"""The files in deploy/, and how services stop."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from sites import PATIENCE, Service, facegate, free_port, is_listening, wait_for

from facegate.mosquitto.certificates import issue_certificates
from shared.home import Home

DEPLOY = Path(__file__).parents[2] / "deploy"
UNITS = sorted((DEPLOY / "systemd").iterdir())


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.name)
def test_a_unit_is_valid_and_confined(unit, program, tmp_path):
    text = unit.read_text().replace("/opt/facegate/bin/facegate", sys.executable)
    (tmp_path / unit.name).write_text(text.replace("/usr/sbin/mosquitto", program("mosquitto")))
    analyze = [program("systemd-analyze"), "--man=no"]
    verified = subprocess.run([*analyze, "verify", tmp_path / unit.name], capture_output=True, text=True)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
    manual = (DEPLOY.parent / "docs/install.md").read_text("utf-8")
    stated = float(re.search(rf"^\| `{unit.stem}` \|.*\| ([\d.]+) \|$", manual, re.MULTILINE)[1])
    threshold = f"--threshold={max(20, round(stated * 10))}"
    rating = [*analyze, "security", "--offline=true", threshold, tmp_path / unit.name]
    assert subprocess.run(rating, capture_output=True).returncode == 0


@pytest.mark.parametrize("unit", ["facegate.service", "facegate-camera.service"])
def test_a_unit_with_nodes_may_open_a_readers_serial_port(unit):
    assert "DeviceAllow=char-ttyUSB rw" in (DEPLOY / "systemd" / unit).read_text().splitlines()


def test_the_nodes_can_run_apart_and_outlive_the_rest(tmp_path):
    with Service(tmp_path, "run", "--port", 0, "--no-cameras") as rest:
        rest.line_with("Dashboard: ")
        with Service(tmp_path, "camera") as nodes:
            nodes.line_with(" running")
            wait_for(lambda: facegate(tmp_path, "unlock", 1, check=False).returncode == 0)
            assert (rest.stop(), nodes.process.poll()) == (0, None)


def test_the_image_is_built_from_every_package():
    packages = {file.parent.name for file in DEPLOY.parent.glob("*/__init__.py")} - {"tests"}
    assert packages < set(
        re.findall(r"^!(\S+)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    )


def handles_sigterm(process):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return int(caught, 16) >> (signal.SIGTERM - 1) & 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("moment", ["starting", "running"])
@pytest.mark.parametrize("command", ["run --port 0", "recognizer", "camera", "dashboard --port 0", "demo"])
def test_a_service_stops_cleanly_on_sigterm(command, moment, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with Service(tmp_path / "site", *command.split()) as service:
        if moment == "running":
            service.line_with(" running" if command in ("recognizer", "camera") else "Dashboard: ")
        else:  # until then it has made nothing, and the signal simply ends it
            wait_for(lambda: handles_sigterm(service.process))
        assert service.stop() == 0, service.lines
    assert not any("Traceback" in line or "Error" in line for line in service.lines)
    assert not any(scratch.iterdir())
    if command == "run --port 0":
        facegate(tmp_path / "site", "verify")


def test_a_start_that_hangs_is_given_up_on_sigterm():
    script = """if True:
        import signal, time
        from facegate import lifetime
        lifetime.STOPPING_SECONDS = 0.1
        lifetime.Lifetime()
        signal.raise_signal(signal.SIGTERM)
        time.sleep(600)"""
    assert subprocess.run([sys.executable, "-c", script], timeout=PATIENCE).returncode == 0


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "site")
    certificates = issue_certificates(home, ["127.0.0.1"])
    for name, content in zip(["ca.pem", "dashboard.pem", "dashboard.key"], certificates, strict=True):
        (home.path / name).write_bytes(content)
    return home


def set_up_and_sign_in(link, home):
    """Returns the browser, and the page that it lands on."""
    browser = requests.Session()
    browser.trust_env, browser.verify = False, str(home.path / "ca.pem")
    token = re.search(r'name="csrf_token" value="([^"]+)"', browser.get(link).text)[1]
    password = "a long way to the gate"
    page = browser.post(
        link, {"csrf_token": token, "name": "ada", "password": password, "password_again": password}
    )
    assert page.ok
    assert "Front door" in page.text
    assert [cookie.secure for cookie in browser.cookies] == [True]
    return page


def test_the_dashboard_with_a_certificate_of_its_own(home):
    home.settings_file.write_text('[dashboard]\ncertificate = "dashboard.pem"\nprivate_key = "dashboard.key"')
    with Service(home.path, "dashboard", "--port", 0) as dashboard:
        assert set_up_and_sign_in(dashboard.address, home).url.startswith("https://")


def test_the_dashboard_behind_nginx(home, tmp_path, program):
    nginx, inner, outer = program("nginx"), free_port(), free_port()
    server = (DEPLOY / "nginx.conf").read_text()
    places = {
        "443": f"127.0.0.1:{outer}",
        "8080": inner,
        "/etc/facegate": home.path,
        "/var/log/nginx": tmp_path,
    }
    server = re.sub("|".join(places), lambda found: str(places[found[0]]), server)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds)
    main = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ {scratch}\n{server} }}"
    (tmp_path / "nginx.conf").write_text(main)
    home.settings_file.write_text("[dashboard]\nbehind_proxy = true")
    line = [nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]
    with Service(home.path, "dashboard", "--port", inner) as dashboard, subprocess.Popen(line) as proxy:
        try:
            wait_for(lambda: is_listening(outer))
            link = dashboard.address.replace(f"http://127.0.0.1:{inner}", f"https://127.0.0.1:{outer}")
            page = set_up_and_sign_in(link, home)
        finally:
            proxy.terminate()
    assert page.url.startswith(f"https://127.0.0.1:{outer}/")
    assert "Strict-Transport-Security" in page.headers
