"""Makes pair values by enrolling people of a photo collection at many imaginary sites."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from recognizer.describe.description import Description
from recognizer.match.gallery import Gallery, Indices
from recognizer.match.space import Rows, Space, unit
from recognizer.training.pairs import Pairs
from recognizer.training.spaces import fit_space

SITE_SIZES = 10, 30, 100, 300, 1000
_FOLDS = 4
_SITES = 48  # for each fold and size
_STRANGERS_PER_SITE = 400
_MOST_PHOTOS = 4
_MOST_SHARED_LOOK = 0.25  # the cosine that one camera and one population add between strangers
_HARD_SHARE, _HARD_TRUE_SHARE, _THINNING = 0.02, 0.1, 50


def simulate_pairs(faces: Sequence[Description], people: Indices) -> Pairs:
    """Every pair is scored in a space that was fitted without its people, as it will be at a real site."""
    random = np.random.default_rng(0)
    _, person, photos = np.unique(people, return_inverse=True, return_counts=True)
    # People with one photo teach the whitening nothing, so they can visit in every fold.
    folds = np.where(photos > 1, random.permutation(len(photos)) % _FOLDS, -1)[person]
    parts: list[Pairs] = []
    for fold in range(_FOLDS):
        unseen = np.isin(folds, (fold, -1))
        space = fit_space(list(compress(faces, ~unseen)), person[~unseen])
        rows = space.project(list(compress(faces, unseen)))
        albums = [rows[person[unseen] == one] for one in np.unique(person[unseen])]
        for size in SITE_SIZES:
            for site in range(_SITES if size < len(albums) else 0):
                parts += _site_pairs(space, albums, size, site % 3 == 0, random)
    return _thinned(Pairs.joined(parts), random)


def _site_pairs(
    space: Space, albums: Sequence[Rows], size: int, one_camera: bool, random: np.random.Generator
) -> Iterator[Pairs]:
    # Those with several photos are few, and only they can come back as probes, so they are preferred.
    appeal = np.array([20.0 if len(album) > 1 else 1.0 for album in albums])
    members = random.choice(len(albums), size, replace=False, p=appeal / appeal.sum())
    look = np.zeros(space.width, np.float32)
    if one_camera:
        for block in space.blocks:
            cosine = random.uniform(0, _MOST_SHARED_LOOK)
            direction = unit(random.standard_normal(len(look[block]), np.float32))
            look[block] = direction * np.sqrt(cosine / (1 - cosine))

    templates, probes, owners = [], [], []
    for place, member in enumerate(members):
        album = random.permutation(albums[member])
        enrolled = random.integers(1, max(1, min(_MOST_PHOTOS, len(album) - 1)) + 1)
        templates.append(album[:enrolled].mean(axis=0))
        probes += list(album[enrolled : enrolled + 2])
        owners += [place] * len(album[enrolled : enrolled + 2])
    gallery = Gallery(space, space.normalised(np.array(templates) + look))

    outsiders = np.concatenate([albums[one] for one in np.setdiff1d(np.arange(len(albums)), members)])
    strangers = outsiders[random.permutation(len(outsiders))[:_STRANGERS_PER_SITE]]
    inputs = gallery.compare(space.normalised(strangers + look)).inputs[:, 0]
    yield Pairs.of(inputs, np.zeros(len(inputs), bool), site_size=0 if one_camera else size)
    if probes:
        chosen = random.permutation(len(probes))[: _STRANGERS_PER_SITE // 8]
        found = gallery.compare(space.normalised(np.array(probes)[chosen] + look))
        yield Pairs.of(found.inputs[:, 0], found.candidates[:, 0] == np.array(owners)[chosen])


def _thinned(pairs: Pairs, random: np.random.Generator) -> Pairs:
    """Keeps the pairs that are hard to tell, and a weighted sample of the rest."""
    closeness = pairs.inputs[:, 0] + pairs.inputs[:, -3]
    hard = pairs.same & (closeness <= np.quantile(closeness[pairs.same], _HARD_TRUE_SHARE))
    for size in np.unique(pairs.site_size):
        among = (pairs.site_size == size) & ~pairs.same
        hard |= among & (closeness >= np.quantile(closeness[among], 1 - _HARD_SHARE))
    kept = hard | (random.integers(_THINNING, size=len(hard)) == 0)
    weights = np.where(hard, 1, _THINNING).astype(np.float32)
    return Pairs(pairs.inputs[kept], pairs.same[kept], weights[kept], pairs.site_size[kept])
