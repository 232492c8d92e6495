import pytest
from commands import Commands
from dashboards import dashboard_of, signed_in
from enrolled import enrol, visit
from restoring import restore
from sites import orl_face

from recognizer.people.erase import erase_person
from recognizer.people.review import reject
from recognizer.site import Recognition
from shared.errors import Refusal
from shared.home import Home
from shared.operations.backups import make_backup, nightly_backup
from shared.operations.lockdown import begin_lockdown
from shared.operations.people import add_person
from shared.operations.settings import change_site
from shared.settings import read_settings
from shared.store.database import Store
from shared.store.log.reviews import latest_reviews, unconfirmed_grants
from shared.store.maintenance import backup
from shared.store.maintenance.backup_folder import scratch_folder
from shared.store.maintenance.verification import log_faults
from shared.store.opening import open_store
from shared.store.people import people
from shared.store.site import lockdown


def names_in(home):
    with open_store(Home(home.path)) as store:
        return store.column("SELECT name FROM people ORDER BY id")


def files_of(home):
    return {file: file.read_bytes() for file in home.path.rglob("[!.]*") if file.is_file()}


@pytest.fixture
def saved(store, tmp_path):
    visit(store, orl_face(2, 7), person=enrol(store, "Ann", 2).id)
    enrol(store, "Bea", 6)
    make_backup(store, tmp_path / "site.zip", "test")
    return tmp_path / "site.zip"


def test_a_backup_taken_in_mid_write_brings_a_working_site_to_another_machine(store, saved, tmp_path):
    home = store.home
    (home.path / "tls").mkdir()
    (home.path / "tls" / "door.cert").write_text("certificate")
    home.settings_file.write_text(f'[dashboard]\ncertificate = "{home.path}/tls/door.cert"\n')
    begin_lockdown(home, 1, "test")
    with Store(home) as writer, writer.write(), scratch_folder(home) as scratch:
        add_person(writer, people.Person(name="Too late", consent="form"), None, "test")
        backup.write_backup(store, saved, scratch)
    assert saved.stat().st_mode & 0o777 == 0o600

    assert restore(Home(tmp_path / "new"), saved).former_site is None
    new = Home(tmp_path / "new")
    assert (new.secret("broker"), names_in(new)) == (home.secret("broker"), ["Ann", "Bea"])
    assert lockdown.is_locked_down(new, 1)
    assert read_settings(new).dashboard.certificate == str(new.path / "tls" / "door.cert")
    assert (new.path / "tls" / "door.cert").read_text() == "certificate"
    with open_store(new) as restored:
        assert (list(log_faults(restored)), restored.value("PRAGMA journal_mode")) == ([], "wal")
        assert Recognition.load(restored).matcher.match(orl_face(2, 7).description).candidate == 1


def test_the_erased_stay_erased_and_the_site_that_was_there_can_be_had_back(store, saved):
    enrol(store, "Cy", 38)
    erase_person(store, 1, "test")
    store.close()
    restored = restore(store.home, saved)
    assert (restored.erased_again, names_in(store.home)) == (1, ["Bea"])
    restore(store.home, restored.former_site)
    assert names_in(store.home) == ["Bea", "Cy"]
    restore(store.home, saved)
    assert names_in(store.home) == ["Bea"]


def test_an_erasure_at_one_site_takes_nobody_from_another(saved, tmp_path):
    with open_store(Home(tmp_path / "other")) as other:
        erase_person(other, enrol(other, "Cy", 38).id, "test")
    restore(other.home, saved)
    assert names_in(other.home) == ["Ann", "Bea"]


def test_over_a_ruined_database_the_nightly_backups_remember_the_erasures(store, saved):
    nightly_backup(store)
    erase_person(store, 1, "test")
    store.close()
    store.home.database_file.write_bytes(b"ruined" * 1000)
    assert b"ruined" in restore(store.home, saved).former_site.read_bytes()
    assert names_in(store.home) == ["Bea"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:90_000] + bytes([content[90_000] ^ 1]) + content[90_001:],
    ],
    ids=["empty", "cut short", "one bit"],
)
def test_a_damaged_backup_is_refused_and_nothing_is_touched(store, saved, spoil):
    store.close()
    before = files_of(store.home)
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(Refusal, match="damaged"):
        restore(store.home, saved)
    assert files_of(store.home) == before


def test_what_a_newer_release_wrote_is_refused_untouched(store, saved, tmp_path):
    store.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('facegate', '9999_next')")
    make_backup(store, saved, "test")
    store.close()
    before = files_of(store.home)
    with pytest.raises(Refusal, match="newer Facegate"):
        open_store(store.home)
    assert files_of(store.home) == before
    with pytest.raises(Refusal, match=r"site\.zip was written by a newer Facegate"):
        restore(Home(tmp_path / "new"), saved)
    assert files_of(Home(tmp_path / "new")) == {}


@pytest.mark.parametrize("service", ["recognizer", "dashboard"])
def test_a_running_site_is_not_restored_over(store, saved, service):
    with store.home.lock(service), pytest.raises(Refusal, match=f"the {service} is running"):
        restore(store.home, saved)


def test_a_backup_replaces_only_a_backup(store, saved):
    make_backup(store, saved, "test")
    for precious in (store.home.database_file, store.home.key_file):
        with pytest.raises(Refusal, match="is not a backup"):
            make_backup(store, precious, "test")


def test_nightly_backups_rotate(store):
    change_site(store, "test", keep_backups=2)
    made = [nightly_backup(store) for _ in range(4)]
    assert backup.backups_in(store.home) == made[2:]
    change_site(store, "test", keep_backups=0)
    assert (nightly_backup(store), backup.backups_in(store.home)) == (None, [])


@pytest.fixture
def marked(store, saved):
    """After the backup, a face gets in as Ann, and a guard says that it is not hers."""
    assert is_let_in(store.home)
    ann = people.pick_person(store, "Ann").id
    reject(store, visit(store, orl_face(2, 8), person=ann), "guard")
    assert not is_let_in(store.home)
    store.close()
    return store.home


def is_let_in(home):
    with open_store(Home(home.path)) as store:
        return Recognition.load(store).matcher.match(orl_face(2, 8).description).accepted


def test_a_face_that_was_marked_since_the_backup_stays_out_until_the_mark_is_undone(marked, saved):
    for _ in range(2):
        restored = restore(marked, saved)
        assert (restored.kept, restored.lost_marks) == (['faces were marked as not "Ann"'], [])
        assert not is_let_in(marked)
    with open_store(Home(marked.path)) as store:
        [review] = latest_reviews(store, 10)
        assert (review.actor, list(log_faults(store))) == ("guard", [])
        guard = signed_in(dashboard_of(store), store, "guard")
        assert "Marked by staff as not Ann" in guard.reads(f"/events/{review.event}")
        assert "Why the door stayed locked" not in guard.reads(f"/events/{review.event}")
        guard.do("/review/undo", event=review.event, seen=review.at, place="history")
    assert is_let_in(marked)


def test_a_mark_is_dropped_only_if_a_person_confirms_it(marked, saved):
    assert restore(marked, saved, gives_back=lambda _: True).given_back == ['faces were marked as not "Ann"']
    assert is_let_in(marked)


def test_a_mark_that_the_backup_has_is_not_added_again(marked, tmp_path):
    with open_store(Home(marked.path)) as store:
        make_backup(store, tmp_path / "marked.zip", "test")
    assert restore(marked, tmp_path / "marked.zip").kept == []
    assert not is_let_in(marked)


def test_with_the_database_lost_it_says_whose_marks_are_gone(marked, saved):
    marked.database_file.unlink()
    assert "may get in again as: Ann." in Commands(marked.path).text("restore", saved)


def test_the_command_says_when_a_backup_is_of_another_site(store, saved, open_site, tmp_path):
    open_site(tmp_path / "other").close()
    store.close()
    assert "another site" not in Commands(store.home.path).text("restore", saved)
    assert "another site" in Commands(tmp_path / "other").text("restore", saved)


def test_a_mark_stays_on_its_visit_if_the_backup_has_that_visit(store, saved):
    event = visit(store, orl_face(2, 8), person=people.pick_person(store, "Ann").id)
    make_backup(store, saved, "test")
    reject(store, event, "guard")
    store.close()
    restore(store.home, saved)
    assert not is_let_in(store.home)
    with open_store(store.home) as restored:
        assert [(one.event, one.verdict) for one in latest_reviews(restored, 10)] == [(event, "rejected")]
        assert event not in [grant.id for grant in unconfirmed_grants(restored)]


def test_a_persons_page_shows_the_marks_against_them(marked):
    with open_store(Home(marked.path)) as store:
        app = dashboard_of(store)
        assert "guard marked a face as not Ann" in signed_in(app, store, "guard").reads("/people/1")
        assert "marked a face" not in signed_in(app, store, "read-only").reads("/people/1")
