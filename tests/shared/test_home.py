import pytest

from shared.errors import Refusal
from shared.home import Home
from shared.settings import TEMPLATE, read_settings
from shared.store.opening import open_store


def test_nothing_in_a_new_home_is_open_to_other_users(tmp_path):
    home = Home(tmp_path / "new" / "site")
    with open_store(home):
        read_settings(home)
        files = [file for file in home.path.iterdir() if file.is_file()]
        assert [path for path in [home.path, *files] if path.stat().st_mode & 0o077] == []


def test_no_two_sites_share_a_secret_and_defaults_stay_on_loopback(tmp_path):
    first, second = (read_settings(Home(tmp_path / name)) for name in "ab")
    assert first.broker.password != second.broker.password
    assert first.broker.embedded
    assert first.dashboard.host == "127.0.0.1"


def test_a_lost_key_is_not_replaced_behind_the_users_back(tmp_path):
    open_store(Home(tmp_path)).close()
    Home(tmp_path).key_file.unlink()
    with pytest.raises(Refusal, match="missing or damaged"):
        open_store(Home(tmp_path))


def test_every_example_in_the_settings_file_works_as_notepad_saves_it(tmp_path):
    home = Home(tmp_path)
    lines = [line.removeprefix("# ") if " = " in line else line for line in TEMPLATE.splitlines()]
    home.settings_file.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert read_settings(home).broker.host == "mosquitto.example.org"


@pytest.mark.parametrize(("text", "cause"), [("[broker]\nhots = 'x'", "hots"), ("[broker", "line|end of")])
def test_a_mistake_in_the_settings_is_named(tmp_path, text, cause):
    Home(tmp_path).settings_file.write_text(text)
    with pytest.raises(Refusal, match=cause):
        read_settings(Home(tmp_path))
