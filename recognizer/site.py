"""What a site recognizes with: its model files, its live model, and everyone's samples."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

from recognizer.describe.photo import PhotoReader
from recognizer.match.matcher import Matcher
from recognizer.match.model import Model, shipped_model
from recognizer.match.sample import Sample
from recognizer.people.stored_faces import readable, rebuild_samples, reread
from shared.errors import Refusal
from shared.methods import Method
from shared.operations.models import use_features
from shared.store.database import Store
from shared.store.log import audit
from shared.store.log.audit import ITSELF
from shared.store.people import samples
from shared.store.site.models import model_arrays
from shared.store.site.settings import Site, read_site
from shared.vision.model_files import FeatureSet, ModelFiles, download_models, feature_set_of, find_models

log = logging.getLogger(__name__)

REREAD = "read the photos again"
_REREAD_BATCH = 50


def site_models(store: Store) -> ModelFiles | None:
    """Returns the learned models, or None for the built-in features.

    If the features have changed, it first reads the stored photos again.
    """
    site = read_site(store)
    models = _learned_models(store, site) if site.features == "learned" else None
    features = feature_set_of(models)
    if site.features_in_use != features or samples.samples_read_with(store, _other_than(features)):
        with store.home.lock("features"):
            _adopt(store, models)
    return models


def site_model(store: Store) -> Model:
    return _model_of(store, read_site(store))


def site_samples(
    store: Store,
    features: FeatureSet,
    person: int | None = None,
    *,
    stopped_too: bool = False,
    damaged: list[samples.StoredSample] | None = None,
) -> Iterator[Sample]:
    """Leaves out a damaged record, and adds it to `damaged`."""
    for stored in samples.described_samples(store, features, person, stopped_too=stopped_too):
        if description := readable(stored.description):
            yield Sample(stored.id, stored.person, description, stored.origin, stored.taken_at)
        elif damaged is not None:
            damaged.append(stored)


@dataclass(frozen=True)
class Recognition:
    """The site as it stood at one revision. A newer one replaces it whole, so a frame never sees a mix."""

    models: ModelFiles | None
    matcher: Matcher
    model_id: int
    method: Method
    revision: int
    basis: tuple[object, ...]

    @classmethod
    def load(cls, store: Store) -> "Recognition":
        models = site_models(store)
        damaged: list[samples.StoredSample] = []
        with store.db.atomic():
            site = read_site(store)
            model = _model_of(store, site)
            if model.feature_set != feature_set_of(models):
                raise Refusal("the site's features changed just now: try again")
            matcher = Matcher(
                model, site_samples(store, model.feature_set, damaged=damaged), site.false_grant_rate
            )
            loaded = cls(models, matcher, site.model, model.method, audit.revision(store), _basis(site))
        rebuild_samples(store, models, damaged)
        return loaded.refreshed(store) if damaged else loaded

    def refreshed(self, store: Store) -> "Recognition":
        changes = audit.changes_since(store, self.revision)
        if not changes:
            return self
        if _basis(read_site(store)) != self.basis or any(change.action == REREAD for change in changes):
            return self.load(store)
        features = feature_set_of(self.models)
        people = {int(change.subject_id) for change in changes if change.subject == "face"}
        changed = {person: list(site_samples(store, features, person)) for person in people}
        matcher = self.matcher.updated(changed) if changed else self.matcher
        return replace(self, matcher=matcher, revision=changes[-1].id)


def _basis(site: Site) -> tuple[object, ...]:
    return site.features, site.features_in_use, site.model, site.one_stranger_in


def _model_of(store: Store, site: Site) -> Model:
    features = site.features_in_use or "built-in"
    arrays = model_arrays(store, site.model, features)
    return Model.from_bytes(arrays) if arrays else shipped_model(features)


def _learned_models(store: Store, site: Site) -> ModelFiles | None:
    folder = store.home.models_folder
    models = find_models(folder)
    # A site that had to do without them tries again only when `facegate models` asks.
    if models is None and site.features_in_use != "built-in" and not store.home.models_are_given:
        try:
            with store.home.lock("features"):
                models = download_models(folder)
        except Refusal as refusal:
            if site.features_in_use is None:
                log.warning(
                    "Using the built-in features (%s). To add the models later: facegate models", refusal
                )
    if store.home.models_are_given and site.features_in_use is None and not folder.is_dir():
        log.warning("Using the built-in features: FACEGATE_MODELS names %s, which is not a folder.", folder)
    if models is None and site.features_in_use == "learned":
        raise Refusal(
            f"this site uses the learned models, which are not in {folder}: run `facegate models`,"
            " or give them up with `facegate set features built-in`"
        )
    return models


def _adopt(store: Store, models: ModelFiles | None) -> None:
    features = feature_set_of(models)
    outdated = samples.samples_read_with(store, _other_than(features))
    if outdated:
        log.warning("Reading %d stored photos again, with the %s features.", len(outdated), features)
        reader = PhotoReader(models)
        for start in range(0, len(outdated), _REREAD_BATCH):
            batch = {one: reread(store, reader, one) for one in outdated[start : start + _REREAD_BATCH]}
            with store.write():
                for sample, description in batch.items():
                    samples.save_rereading(store, sample, features, description)
        audit.record(store, ITSELF, REREAD, "site", detail=f"{len(outdated)} photos, {features}")
    if read_site(store).features_in_use != features:
        use_features(store, features, ITSELF)


def _other_than(features: FeatureSet) -> FeatureSet:
    return "learned" if features == "built-in" else "built-in"
