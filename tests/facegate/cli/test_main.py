"""What a script sees when a command goes wrong."""

import os
import signal
import subprocess
import sys

import pytest

from shared.home import Home
from shared.store.opening import open_store


def start(home, *words, **environment):
    line = [sys.executable, "-m", "facegate", "--home", home, *words]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(line, env=os.environ | environment, **pipes)


def test_a_name_outside_the_locales_alphabet_is_spelled_out(tmp_path):
    command = start(tmp_path, "group", "add", "José 김", PYTHONIOENCODING="latin-1")
    assert command.communicate() == (b'Added the group "Jos\xe9 \\uae40".\n', b"")


@pytest.mark.parametrize(
    ("words", "status", "error"),
    [
        (["enrol"], 2, b"No such command 'enrol'. Did you mean 'enroll'?"),
        (["why", b"Jos\xe9"], 1, b"an argument or a file's name is not UTF-8 text: check the locale"),
    ],
)
def test_a_slip_is_one_line_with_its_cause(store, words, status, error):
    command = start(store.home.path, *words, PYTHONUTF8="1")
    assert (*command.communicate(), command.returncode) == (b"", b"Error: %b\n" % error, status)


def test_ctrl_c_is_one_line(tmp_path):
    command = start(tmp_path, "import", "-")
    command.stdin.write(b"x" * 2_000_000)  # more than a pipe holds, so the command is reading by now
    command.send_signal(signal.SIGTERM)  # treated alike, and not ignored in a background job
    assert (*command.communicate(), command.returncode) == (b"", b"Error: stopped\n", 130)


def test_a_read_only_home_is_named_with_its_cure(tmp_path, mounting):
    subprocess.run(["mount", "-t", "tmpfs", "facegate", tmp_path], check=True)
    try:
        open_store(Home(tmp_path)).close()
        subprocess.run(["mount", "-o", "remount,ro", tmp_path], check=True)
        _, error = start(tmp_path, "group", "add", "Staff").communicate()
    finally:
        subprocess.run(["umount", tmp_path], check=True)
    assert f"cannot use {tmp_path}".encode() in error
    assert b"read-only file system; Facegate must be able to write there" in error
