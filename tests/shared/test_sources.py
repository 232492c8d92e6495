from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.errors import Refusal
from shared.sources import checked_source, hide_password
from shared.wiring import Camera, Wiring


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("rtsp://admin:hunter2@cam:554/a", "rtsp://admin:***@cam:554/a"),
        ("rtsp://admin:hun@t/e#r:2@cam/a", "rtsp://admin:***@cam/a"),
        ("rtsp://hunter2@cam/a", "rtsp://***@cam/a"),
        ("admin:hunter2@cam/a", "admin:***@cam/a"),
        ("rtsp:/admin:hunter2@cam/a", "rtsp:***@cam/a"),
        ("http://cam/video.cgi?usr=a&pwd=hunter2&n=1", "http://cam/video.cgi?usr=a&pwd=***&n=1"),
        ("http://cam/v?loginuse=a&loginpas=hunter2", "http://cam/v?loginuse=a&loginpas=***"),
        ("rtsp://cam/user=admin_Password=hunter2_channel=1", "rtsp://cam/user=admin_Password=***"),
        *((plain, plain) for plain in ("rtsp://cam:554/a?channel=1", "0", "", "/clips/12:30 me@door.mp4")),
    ],
)
def test_passwords_are_hidden_and_the_rest_is_shown(source, shown):
    assert hide_password(source) == shown


@given(st.lists(st.sampled_from([*"@:/#?&=% \n[", "//", "key=", "SECRET"]), max_size=8).map("".join))
def test_no_part_of_any_password_shows_in_a_source_a_refusal_or_a_repr(password):
    source = f"rtsp://admin:SECRET{password}SECRET@cam/a"
    try:
        shown = hide_password(checked_source(source))
    except Refusal as refusal:
        shown = str(refusal)
    assert "SECRET" not in shown + hide_password(source) + repr((Camera(source), Wiring(password=source)))


def test_a_form_that_sends_back_the_hidden_source_keeps_it_but_cannot_move_the_password():
    before = "rtsp://admin:hunter2@cam/a"
    assert checked_source(hide_password(before), before) == before
    with pytest.raises(Refusal, match="type the camera's password"):
        checked_source("rtsp://admin:***@elsewhere/a", before)


def test_sources_are_tidied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clip.mp4").touch()
    assert checked_source("clip.mp4") == str(tmp_path.resolve() / "clip.mp4")
    assert checked_source(" RTSP://a:p@ss@cam/Main\n") == "rtsp://a:p@ss@cam/Main"
    assert checked_source("/on/the/other/machine", remote=True) == "/on/the/other/machine"


@pytest.mark.parametrize(
    "typed",
    [
        "ftp://cam/a",
        "rtsp://",
        "rtsp://cam:port/a",
        "rtsp://a:12/b@cam/a",
        "rtsp://a:b@cam/c?d=e@f",
        "cam/a",
        "9" * 30,
        "a\0b",
    ],
)
def test_what_cannot_be_a_source_is_refused(typed):
    with pytest.raises(Refusal):
        checked_source(typed)


@pytest.mark.parametrize("password", ["p@ss#1", "12#4", "pa/ss", "why?", "[x] y"])
def test_a_password_can_be_typed_as_it_is(password):
    stored = checked_source(f"rtsp://admin:{password}@cam:554/a?b=1")
    url = urlsplit(stored)
    assert (unquote(url.password), url.hostname, url.path, url.query) == (password, "cam", "/a", "b=1")
    assert checked_source(stored) == stored
