"""The command line's contract, on a site with no service running."""

import pytest
from commands import Commands
from sites import KNOWN, STRANGER, enrol_orl, facegate, facegate_json, orl_jpeg, write_video

from shared.home import Home
from shared.store.opening import open_store


@pytest.fixture
def home(tmp_path):
    with open_store(Home(tmp_path / "home")) as store:
        enrol_orl(store, KNOWN[0], "김민수 O'Neil")
    return tmp_path / "home"


def test_identify_gives_every_file_its_line(home, tmp_path):
    folder = tmp_path / "photos" / "deeper"
    folder.mkdir(parents=True)
    files = {"a.jpg": orl_jpeg(*KNOWN), "b.jpg": orl_jpeg(*STRANGER), "c.jpg": b"text", "Thumbs.db": b"x"}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    known, stranger, unusable = facegate_json(home, "identify", folder.parent)
    assert list(known)[:8] == ["file", "match", "candidate", "score", "omega", "reason"]
    assert (known["file"], known["match"]) == (str(folder / "a.jpg"), "김민수 O'Neil")
    assert (stranger["match"], stranger["candidate"]) == (None, "김민수 O'Neil")
    assert stranger["score"] < stranger["omega"] <= known["score"]
    assert (unusable["score"], "not a photo" in unusable["reason"]) == (None, True)


def test_replay_follows_the_doors_rules_and_logs_nothing(home, tmp_path):
    site = Commands(home)
    clip = write_video(tmp_path / "clip.avi", [KNOWN, STRANGER])
    (tmp_path / "notes.txt").write_text("no video")
    known, stranger, unusable = site.records("replay", clip, tmp_path / "notes.txt")
    assert list(known)[:8] == ["file", "granted", "person", "candidate", "score", "omega", "reason", "frames"]
    assert list(known)[8:] == ["seconds", "alarm", "liveness", "cues", "hint"]
    assert (known["granted"], known["person"], 2 <= known["frames"] <= 5) == (True, "김민수 O'Neil", True)
    assert (stranger["granted"], stranger["person"], stranger["reason"]) == (False, None, "unknown face")
    assert (unusable["granted"], unusable["score"]) == (False, None)

    site.succeed("door", "wire", "Front door", "--lock", "shelly-gen1", "--address", "127.0.0.1:9")
    assert site.records("replay", clip)[0]["reason"] == "liveness cannot be judged"
    assert site.records("replay", "--no-liveness", clip)[0]["granted"]
    site.succeed("lockdown", "on")
    assert site.records("replay", "--no-liveness", clip)[0]["reason"] == "lockdown"
    assert [event["reason"] for event in site.records("events")] == ["lockdown began"]


def test_why_answers_for_any_time_in_the_sites_zone(home):
    site = Commands(home)
    site.succeed("set", "time-zone", "Asia/Tokyo")
    site.succeed("schedule", "set", "Nights", "mon-fri", "22:00-06:00")
    site.succeed("holiday", "add", "11 Jan 2027")
    site.succeed("rule", "remove", site.records("rule", "list")[0]["id"])
    site.succeed("rule", "add", "everyone", "FRONT DOOR", "--schedule", "nights")
    times = ["2027-01-05 05:59", "2027-01-05 06:00", "2027-01-05T13:30Z", "2027-01-11 23:00"]
    answers = [site.records("why", "김민수 o'neil", "Front door", time)[0] for time in times]
    assert [answer["result"] for answer in answers] == ["granted", "denied", "granted", "denied"]
    assert [answer["reason"] for answer in answers[1::2]] == ["outside the schedule", "holiday"]
    assert all("Everyone: Nights" in answer["rule"] for answer in answers)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["identify", "nowhere"], "no file or folder"),
        (["run", "--camera", "nowhere.mp4"], "no file or folder"),
        (["why", "nobody", "Front door"], "nobody is named"),
        (["holiday", "add", "01/02/2027"], "2027-01-02 or 2027-02-01"),
        (["set", "one_stranger_in", "2"], "100"),
        (["set", "time_zone", "Mars/Olympus"], "Mars/Olympus"),
        (["rollback"], "nothing to roll back"),
        (["train", "--method", "magic"], "anfis"),
        (["frobnicate"], "No such command"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(tmp_path, store, arguments, cause):
    done = facegate(tmp_path / "unused", *arguments, "--home", store.home.path, check=False)
    assert (done.returncode > 0, done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert cause in done.stderr
    assert not (tmp_path / "unused").exists()
