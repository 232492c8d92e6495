"""Mixes revoking, importing, backing up, restoring and erasing at random, with a fixed seed.

After every step it reads what each person can do, and compares that with its own list of what was taken away.
"""

import random
from collections import Counter
from datetime import datetime

import pytest
from enrolled import change
from restoring import restore
from staff_lists import photo_folder, run

from recognizer.people.erase import erase_person
from shared.home import Home
from shared.operations import groups
from shared.operations.backups import make_backup, nightly_backup
from shared.operations.credentials import change_credential
from shared.operations.edits import Edit
from shared.operations.rulings import person_status
from shared.store.database import Store
from shared.store.maintenance.verification import log_faults
from shared.store.opening import open_store
from shared.store.people import credentials, people

STAFF = {"A1": "Ann Abel", "B2": "Ben Bold", "C3": "Cy Cole"}
BADGES = {one: [f"700{number}{last}" for last in (1, 2)] for number, one in enumerate(STAFF)}
GROUPS = {"Everyone": 1, "Crew": 2, "Vault": 3}
YEARS = (2080, 2085, 2090)
CONSENTS, STATUSES = ["yes"] * 5 + ["no"], ["active"] * 5 + ["terminated"]
SEEDS, STEPS = range(3), 40


class Site:
    def __init__(self, folder, seed):
        self.folder, self.chance = folder, random.Random(seed)
        self.home, self.photos = Home(folder / "site"), photo_folder(folder, {"A1": 2})
        self.store = open_store(self.home)
        for name in list(GROUPS)[1:]:
            groups.add_group(self.store, name, "test")
        self.lists, self.backups, self.taken, self.history = [], [], set(), []

    def access(self):
        """Returns pairs of a staff id and something that this person has."""
        found = set()
        for person in people.people_with_staff_ids(self.store):
            has = ["entry", *people.group_names_of(self.store, person.id)]
            has += [year for year in YEARS if not person.ends or person.ends.year >= year]
            cards = credentials.card_numbers_of(self.store, person.id)
            has += [cards[one.id] for one in credentials.active_credentials(self.store, person.id, "badge")]
            has += ["face"] if person_status(self.store, person).has_face else []
            found |= {(person.staff_id, what) for what in has if not (person.suspended and what == "entry")}
        return found

    def open_to(self):
        """Leaves out the suspended."""
        access = self.access()
        return {pair for pair in access if (pair[0], "entry") in access}

    def step(self):
        steps = {self.revoke: 6, self.import_list: 6, self.back_up: 2, self.restore: 3, self.erase: 1}
        self.chance.choices(list(steps), steps.values())[0]()
        assert not self.open_to() & self.taken, "\n".join(self.history)

    def someone(self):
        return self.chance.choice(people.people_with_staff_ids(self.store) or [None])

    def revoke(self):
        if not (person := self.someone()):
            return
        before, choose = self.access(), self.chance.choice
        badges = credentials.active_credentials(self.store, person.id, "badge")
        ends = min(person.ends or datetime.max, datetime(choose(YEARS[:2]), 6, 1))  # noqa: DTZ001, DTZ901
        values = choose(
            [{"suspended": True}, {"leave": [choose([*GROUPS.values()])]}, {"ends": ends}]
            + [{"declines_face": True}, {"badge": None}]
            + [{"state": "lost"}] * len(badges)
        )
        self.history.append(f"revoke {person.staff_id} #{person.id} {values}")
        if "state" in values:
            change_credential(self.store, badges[0].id, Edit(values), "test")
        else:
            change(self.store, person, **values)
        self.taken |= before - self.access()

    def new_list(self):
        choose, sample = self.chance.choice, self.chance.sample
        rows = (
            f"{one},{STAFF[one]},{';'.join(sample([*GROUPS], 2))},{choose(YEARS)}-06-01,"
            f"{choose(BADGES[one])},{choose(CONSENTS)},{choose(STATUSES)}\n"
            for one in sample([*STAFF], choose([1, 2, 3]))
        )
        return "Staff ID,Name,Groups,Ends,Badge,Consent,Status\n" + "".join(rows)

    def import_list(self):
        if not self.lists or self.chance.random() < 0.4:
            self.lists.append(self.new_list())
        text, before = self.chance.choice(self.lists), self.access()
        confirmed = [one for one in STAFF if f"\n{one}," in text and self.chance.random() < 0.3]
        self.history.append(f"import, giving back {confirmed}:\n{text}")
        run(self.store, text, self.photos, give_back=confirmed, suspend_missing=self.chance.random() < 0.2)
        after = self.access()
        # Whoever confirms that a person may come back has let them start afresh.
        back = {one for one in confirmed if (one, "entry") in after - before}
        self.taken = {(one, what) for one, what in self.taken | (before - after) if one not in back}
        self.taken -= {pair for pair in after if pair[0] in confirmed}

    def back_up(self):
        self.history.append(f"backup {len(self.backups)}")
        if self.chance.random() < 0.5:
            self.backups.append(nightly_backup(self.store))
        else:
            self.backups.append(self.folder / f"stick-{len(self.backups)}.zip")
            make_backup(self.store, self.backups[-1], "test")

    def restore(self):
        if not (files := [file for file in self.backups if file.exists()]):
            return self.back_up()
        file, damage = self.chance.choice(files), self.chance.choice([None, None, b"", b"ruined" * 999])
        self.history.append(
            f"restore {self.backups.index(file)} {'over damage' if damage is not None else ''}"
        )
        self.store.close()
        if damage is not None:
            self.home.database_file.write_bytes(damage)
        restored = restore(self.home, file)
        self.store = open_store(self.home)
        self.backups += [restored.former_site] if damage is None else []
        assert (restored.needs_review, list(log_faults(self.store))) == (False, [])
        return None

    def erase(self):
        if person := self.someone():
            before, face_only = self.access(), self.chance.random() < 0.3
            self.history.append(f"erase {person.staff_id} #{person.id} {'face' if face_only else ''}")
            erase_person(self.store, person.id, "test", face_only)
            self.taken |= before - self.access()


@pytest.mark.parametrize("seed", SEEDS)
def test_access_never_returns_unconfirmed(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(Store, "give_way", lambda _: None)  # no door waits here
    site, seen = Site(tmp_path, seed), Counter()
    try:
        for _ in range(STEPS):
            site.step()
            seen.update(open=bool(site.open_to()), taken=bool(site.taken))
    finally:
        site.store.close()
    assert min(seen.values()) > STEPS / 4, "an empty site would pass this test too"
