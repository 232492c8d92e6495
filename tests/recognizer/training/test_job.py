from sites import KNOWN, enrol_orl

from recognizer.match.model import shipped_model
from recognizer.people.erase import erase_person
from recognizer.site import site_models
from recognizer.training import job
from recognizer.training.retrain import TrainingResult
from shared.home import Home
from shared.operations.models import promote_model
from shared.store.opening import open_store
from shared.store.people import samples
from shared.store.site import models


def test_a_model_that_took_over_anothers_projection_goes_with_the_people_of_that_one(tmp_path, monkeypatch):
    def change_only_the_network(faces, current, *_):
        return TrainingResult(current, f"Switched, with {len(list(faces))} faces.", {})

    monkeypatch.setattr(job, "retrain", change_only_the_network)
    with open_store(Home(tmp_path)) as store:
        site_models(store)
        anne = enrol_orl(store, KNOWN[0])
        promote_model(store, shipped_model("built-in").to_bytes(), "built-in", "anfis", [anne.id], "test")
        for sample in samples.samples_of(store, anne.id):
            samples.remove_sample(store, sample.id, "test")
        assert job.train_now(store, "prbf", "test", lambda *_: None).state == "promoted"
        erase_person(store, anne.id, "test")
        assert models.all_models(store) == []
