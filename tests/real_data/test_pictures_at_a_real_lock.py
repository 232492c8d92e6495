"""One person's recording, and the screens and the cut-out made from another, at a door with a real lock."""

import runpy

from commands import Commands


def test_only_the_live_person_opens_the_door(data, models_folder, program, tmp_path, monkeypatch):
    program("ffmpeg")
    monkeypatch.setenv("FACEGATE_MODELS", str(models_folder))
    clips = [data / f"door/live/p01/day{day}-0000-0.mp4" for day in (1, 2)]
    runpy.run_path(data.parent / "tools/door_clips.py")["make"](clips[0], clips, tmp_path / "clips")
    commands = Commands(tmp_path / "home")
    commands.text("enroll", data / "door/enroll/p01", "--name", "Ann", "--consent", "research use")
    commands.text("door", "wire", "Front door", "--lock", "gpio", "--address", "17")

    lines = commands.records("replay", tmp_path / "clips")
    outcomes = {
        line["file"].split("/")[-3]: (line["granted"], line["liveness"]) for line in lines if line["cues"]
    }
    assert outcomes == {
        "live": (True, "live"),
        "full-screen": (False, "doubt"),
        "tablet": (False, "doubt"),
        "cut-out": (False, "doubt"),
        "stand": (False, "picture"),
    }
