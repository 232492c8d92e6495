from sites import free_port

from recognizer.site import site_models
from shared.home import Home
from shared.store.opening import open_store
from shared.store.site.settings import read_site
from shared.vision import model_files


def test_a_first_start_that_cannot_download_says_so_once_and_runs_built_in(tmp_path, monkeypatch, caplog):
    nowhere = f"http://127.0.0.1:{free_port()}/model"
    unreachable = [model_files.Published(one.name, nowhere, one.digests) for one in model_files.PUBLISHED]
    monkeypatch.setattr(model_files, "PUBLISHED", unreachable)
    monkeypatch.delenv("FACEGATE_MODELS")
    with open_store(Home(tmp_path)) as store:
        assert [site_models(store), site_models(store)] == [None, None]
        assert read_site(store).features_in_use == "built-in"
    [line] = caplog.messages
    assert "built-in" in line
    assert "facegate models" in line
