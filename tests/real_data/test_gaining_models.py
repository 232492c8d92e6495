"""A site that starts on the built-in features and gains the learned models."""

import shutil

from sites import KNOWN, RunningSite, facegate, facegate_json, wait_for

from shared.reasons import Result


def test_stored_photos_are_read_again_and_the_site_never_drops_back_silently(tmp_path, data, models_folder):
    home, probe = tmp_path / "home", data / "awkward/reference.jpg"
    facegate(home, "enroll", "--name", "Lisa", "--consent", "test", data / "awkward/ok/plain.jpg")
    assert facegate_json(home, "models")[0]["features"] == "built-in"
    assert facegate_json(home, "identify", probe, models=models_folder)[0]["match"] == "Lisa"

    without = facegate(home, "identify", probe, check=False)
    assert (without.returncode, "uses the learned models" in without.stderr) == (1, True)
    facegate(home, "set", "features", "built-in")
    assert facegate_json(home, "identify", data / "awkward/ok/plain.jpg")[0]["match"] == "Lisa"


def test_a_running_recognizer_takes_up_the_models(tmp_path, models_folder, monkeypatch):
    monkeypatch.setenv("FACEGATE_MODELS", str(tmp_path / "models"))
    with RunningSite(tmp_path / "home") as site:
        site.enrol(KNOWN)
        shutil.copytree(models_folder, tmp_path / "models")
        assert facegate_json(site.home.path, "models")[0]["features"] == "learned"
        wait_for(lambda: site.status().features == "learned")
        event = site.visit(KNOWN)
        assert (event.result, event.evidence.liveness) == (Result.GRANTED, None)  # ORL is grey
        assert site.status().people == 1
