"""Backup, erasure and restore beside real, running services."""

from sites import KNOWN, Service, enrol_orl, facegate, orl_face, wait_for, write_video

from recognizer.people.photos import picture_of
from shared.home import Home
from shared.operations.backups import nightly_backup
from shared.store.log import events
from shared.store.opening import open_store


def test_a_running_site_is_backed_up_forgets_a_person_and_works_on_another_machine(tmp_path):
    home, moved, saved = tmp_path / "home", tmp_path / "moved", tmp_path / "site.zip"
    video = write_video(tmp_path / "visit.avi", [KNOWN])
    with open_store(Home(home)) as store:
        enrol_orl(store, KNOWN[0], "Anne Quillfeather")
        with Service(home, "run", "--camera", video, "--port", 0):
            grant = wait_for(lambda: [event for event in events.events_after(store, 0) if event.person])[0]
            pictures = [
                picture_of(events.find_capture(store, grant.id).crop),
                orl_face(KNOWN[0], 1).crop.surroundings,
            ]
            nightly_backup(store)
            facegate(home, "backup", saved)
            assert "is running" in facegate(home, "restore", saved, check=False).stderr
            facegate(home, "erase", "Anne Quillfeather", "--yes")
            held = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
            assert b"quillfeather" not in held.lower()
            assert not any(picture[at : at + 64] in held for picture in pictures for at in (800, 1600))
    facegate(home, "verify")

    facegate(moved, "restore", saved)
    with Service(moved, "run", "--camera", video, "--port", 0) as run:
        assert run.line_with("granted")
