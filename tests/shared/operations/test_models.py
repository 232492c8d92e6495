import pytest
from sites import KNOWN, enrol_orl

from recognizer.match.model import shipped_model
from recognizer.site import site_models
from recognizer.training import job
from recognizer.training.retrain import TrainingResult
from shared.operations.models import promote_model, roll_back, use_features
from shared.store.site.settings import read_site


@pytest.fixture(autouse=True)
def _started(store):
    site_models(store)


def promote(store, features="built-in", method="anfis"):
    return promote_model(store, b"arrays", features, method, [], "test")


def test_a_rollback_pauses_the_nights_and_training_by_hand_does_not_bring_the_same_model_back(
    store, monkeypatch
):
    def always_the_same(faces, *_):
        return TrainingResult(shipped_model("built-in"), f"Trained on {len(list(faces))} faces.", {})

    monkeypatch.setattr(job, "retrain", always_the_same)
    enrol_orl(store, KNOWN[0])
    assert job.train_now(store, None, "test", lambda *_: None).model == 1
    roll_back(store, "test")
    assert read_site(store).retraining_paused
    again = job.train_now(store, None, "test", lambda *_: None)
    assert (again.state, "model 1, which was rolled back" in again.verdict) == ("kept", True)
    assert (read_site(store).model, read_site(store).retraining_paused) == (0, False)
    assert roll_back(store, "test", 1) == read_site(store).model == 1


def test_a_second_rollback_passes_over_a_model_that_was_rolled_back_before(store):
    first, _ = promote(store), promote(store)
    roll_back(store, "test")
    promote(store)
    assert roll_back(store, "test") == first


def test_each_set_of_features_goes_on_with_the_model_that_it_last_had(store):
    kept, _ = promote(store, method="prbf"), promote(store)
    roll_back(store, "test")
    use_features(store, "learned", "test")
    assert read_site(store).model == 0
    for _ in range(6):
        promote(store, "learned")
    use_features(store, "built-in", "test")
    assert (read_site(store).model, read_site(store).method) == (kept, "prbf")
