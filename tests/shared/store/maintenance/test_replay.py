"""What was taken away since a backup stays away after a restore."""

import shutil
from datetime import date, datetime

import pytest
from commands import Commands
from enrolled import change, enrol, holders
from restoring import restore
from staff_lists import actions, run

from recognizer.people.erase import erase_person
from shared.errors import Refusal
from shared.home import Home
from shared.operations import accounts, cameras, doors, groups, holidays, models, schedules, screens, tokens
from shared.operations.backups import make_backup, nightly_backup
from shared.operations.credentials import change_credential
from shared.operations.edits import Edit
from shared.operations.people import add_person, remove_photo
from shared.operations.provider import admit
from shared.operations.restore import confirm_restore
from shared.operations.settings import change_site
from shared.store.journal.file import journal_file
from shared.store.maintenance import replay
from shared.store.opening import open_store
from shared.store.people.people import Person, get_person
from shared.store.site.doors import Node
from shared.store.site.settings import read_site
from shared.store.staff.one_time_codes import use_recovery_code, use_step, write_code
from shared.store.staff.sign_in_settings import SignInSettings, write_sign_in_settings

ACCESS = {
    "people": "suspended, starts, ends, declines_face",
    "credentials": "person, kind, digest WHERE state = 'active'",
    "memberships": "*",
    "samples": "id",
    "groups": "id",
    "rules": "*",
    "schedules": "windows",
    "holidays": "first_day",
    "doors": "mode, liveness_waived, unlocked_during, removed, lock_node",
    "nodes": "id",
    "accounts": "name, role, password",
    "tokens": "digest",
    "screens": "digest",
    "site": "name, value",
}


def access_in(home):
    with open_store(Home(home.path)) as store:
        return {
            table: sorted(store.execute(f"SELECT {columns} FROM {table} WHERE {where or 1}"), key=repr)
            for table, wanted in ACCESS.items()
            for columns, _, where in [wanted.partition(" WHERE ")]
        }


@pytest.fixture
def saved(store, tmp_path):
    """A backup, since which something of every kind was taken away and nothing was added."""
    hours = schedules.add_schedule(store, "Days", "mon-fri 06:00-22:00", "t")
    crew, cleaners = (groups.add_group(store, name, "t") for name in ("Crew", "Cleaners"))
    gate, shed = (doors.add_door(store, name, "t") for name in ("Gate", "Shed"))
    groups.add_rule(store, crew.id, [1, gate.id, shed.id], hours.id, "t")
    groups.add_rule(store, cleaners.id, [1], None, "t")
    doors.change_door(store, 1, Edit({"liveness_waived": True, "unlocked_during": hours.id}), "t")
    stolen = cameras.save_node(store, Node(door=1, name="Far", remote=True), "t")
    leaked, _ = tokens.add_token(store, "leaked", ["doors:unlock"], "t")
    screen, _ = screens.add_screen(store, 1, "tablet", "t")
    _, demoted, gone = (
        accounts.add_account(store, name, "administrator", "old password", "t") for name in "abc"
    )
    anne = enrol(store, "Anne", 2, badge="7001", pin="402817")
    change(store, anne, groups=[1, crew.id, cleaners.id])
    first, second = (models.promote_model(store, one, "built-in", "anfis", [], "t") for one in (b"1", b"2"))
    make_backup(store, tmp_path / "site.zip", "t")

    schedules.change_schedule(store, hours.id, Edit({"hours": "mon 09:00-10:00"}), "t")
    holidays.add_holiday(store, date(2030, 1, 1), "New Year", "t")
    groups.remove_group(store, cleaners.id, "t")
    groups.remove_rule(store, 1, "t")
    doors.remove_door(store, shed.id, "t")
    doors.change_door(
        store, 1, Edit({"liveness_waived": False, "unlocked_during": None, "mode": "guard"}), "t"
    )
    cameras.revoke_node(store, stolen.id, "t")
    tokens.revoke_token(store, leaked.id, "t")
    screens.revoke_screen(store, screen.id, "t")
    accounts.remove_account(store, gone.id, "t")
    accounts.set_password(store, demoted.id, "a new password", "t")
    accounts.change_account(store, demoted.id, Edit({"role": "guard"}), "t")
    remove_photo(store, anne.id, 1, "t")
    dates = {"starts": datetime(2020, 1, 1), "ends": datetime(2021, 1, 1)}  # noqa: DTZ001 (the site's clock)
    change(store, anne, name="Slip", suspended=True, badge=None, pin=None, groups=[1], **dates)
    change_site(store, "t", one_stranger_in=50_000, keep_pictures_days=0)
    assert models.roll_back(store, "t") == first < second
    store.close()
    return tmp_path / "site.zip"


@pytest.mark.parametrize(
    "database", [None, b"", b"ruined" * 999, "deleted"], ids=["sound", "empty", "ruined", "lost"]
)
def test_nothing_comes_back_in_a_first_or_a_second_restore(store, saved, database):
    home, before = store.home, access_in(store.home)
    for _ in range(2):
        if database == "deleted":
            home.database_file.unlink()
        elif database is not None:
            home.database_file.write_bytes(database)
        restored = restore(home, saved)
        assert (access_in(home), restored.needs_review) == (before, False)
    assert 'membership of "Anne" and "Crew" was removed' in restored.kept
    assert 'person "Anne" was changed (suspended, starts, ends)' in restored.kept
    assert 'badge "…001" of "Anne" was returned' in restored.kept
    assert {'PIN of "Anne" was removed', 'door "Shed" was removed'} <= set(restored.kept)
    with open_store(home) as store:
        assert get_person(store, 1).name == "Anne"


def test_access_that_was_widened_since_the_backup_is_narrow_again(store, tmp_path):
    anne = add_person(store, Person(name="Anne", suspended=True), [], "t")
    doors.change_door(store, 1, Edit({"mode": "guard"}), "t")
    make_backup(store, tmp_path / "site.zip", "t")
    before = access_in(store.home)
    change(store, anne, suspended=False, groups=[1], badge="7001")
    doors.change_door(store, 1, Edit({"mode": "normal", "liveness_waived": True}), "t")
    accounts.add_account(store, "intruder", "administrator", "a long password", "t")
    change(store, add_person(store, Person(name="Added since"), [1], "t"), groups=[])
    store.close()
    assert restore(store.home, tmp_path / "site.zip").kept == []
    assert access_in(store.home) == before
    with open_store(store.home) as store:
        assert add_person(store, Person(name="Next"), [], "t").id == 3


def test_only_what_a_person_confirms_is_given_back_and_it_then_stays(store, saved):
    restored = restore(store.home, saved, gives_back=lambda change: "Cleaners" in change)
    assert restored.given_back == [
        'group "Cleaners" was removed',
        'rule of "Cleaners" and "Front door" was removed',
        'membership of "Anne" and "Cleaners" was removed',
    ]
    restore(store.home, saved)
    with open_store(store.home) as store:
        assert store.column("SELECT group_id FROM memberships") == [1, 3]
        assert (get_person(store, 1).suspended, holders(store, "badge", "7001")) == (True, [])
        assert not store.value("SELECT 1 FROM audit WHERE detail LIKE '%Anne%'")


def test_the_command_asks_about_each_change(store, saved):
    result = Commands(store.home.path).succeed("restore", saved, "--give-back", typed="n\ny\nnone\n")
    assert result.stderr.count("Undo that?") == 3
    assert result.stdout.partition("Undone, as you confirmed:\n")[2].count("  ") == 1


def test_a_nightly_backup_that_an_erasure_rewrote_gives_nothing_back(store):
    anne = enrol(store, "Anne", 2, badge="7001")
    nightly = nightly_backup(store)
    change(store, anne, suspended=True)
    erase_person(store, anne.id, "t", face_only=True)
    store.close()
    assert not restore(store.home, nightly).needs_review
    with open_store(store.home) as store:
        assert get_person(store, anne.id).suspended


def test_the_restore_fails_if_what_was_taken_away_cannot_be_applied(store, saved, monkeypatch):
    before = access_in(store.home)
    monkeypatch.setattr(replay, "_apply", lambda store, _: store.execute("DELETE FROM missing"))
    with pytest.raises(Refusal, match="nothing was restored"):
        restore(store.home, saved)
    assert access_in(store.home) == before


def test_a_damaged_journal_stops_a_restore_unless_the_database_can_stand_in(store, saved):
    home, before, file = store.home, access_in(store.home), journal_file(store.home)
    file.write_bytes(b"damaged" + file.read_bytes())
    restore(home, saved)
    assert access_in(home) == before
    file.write_bytes(b"damaged" + file.read_bytes())
    home.database_file.write_bytes(b"ruined")
    with pytest.raises(Refusal, match=f"{file.name}.* is damaged"):
        restore(home, saved)


def test_a_journal_that_was_cut_short_or_deleted_is_made_whole_by_the_next_change(store, saved):
    home, file = store.home, journal_file(store.home)
    for spoil in (lambda: file.write_bytes(file.read_bytes()[:-9]), file.unlink):
        spoil()
        with open_store(home) as store:
            change_site(store, "t", keep_backups=read_site(store).keep_backups + 1)
        before = access_in(home)
        home.database_file.unlink()
        restore(home, saved)
        assert access_in(home) == before


def test_a_new_machine_asks_for_a_review_until_it_is_given(saved, tmp_path):
    new = Home(tmp_path / "new")
    assert "less than a day old" in Commands(new.path).text("restore", saved)
    assert restore(new, saved).needs_review
    with open_store(new) as store:
        confirm_restore(store, "t")
    assert not restore(new, saved).needs_review


def test_a_new_machine_that_is_given_the_journal_needs_no_review(store, saved, tmp_path):
    new = Home(tmp_path / "new")
    shutil.copy(journal_file(store.home), new.path)
    assert not restore(new, saved).needs_review
    assert access_in(new) == access_in(store.home)


def test_a_standby_machine_takes_a_newer_backup_whole_and_asks_for_a_review(store, saved, tmp_path):
    standby = Home(tmp_path / "standby")
    restore(standby, saved)
    with open_store(standby) as there:
        confirm_restore(there, "t")
    with open_store(store.home) as store:
        add_person(store, Person(name="New"), [1], "t", badge="7009")
        make_backup(store, saved, "t")
    assert restore(standby, saved).needs_review
    assert access_in(standby) | {"site": None} == access_in(store.home) | {"site": None}


def test_a_used_recovery_code_and_a_blocked_account_do_not_come_back(store, tmp_path):
    local = accounts.add_account(store, "ann", "administrator", "a long password", "t")
    write_code(store, local.id, "seed", 5, [b"first", b"second"])
    write_sign_in_settings(store, SignInSettings(issuer="https://id.test", guard_groups=("guards",)))
    make_backup(store, tmp_path / "site.zip", "t")
    claims = {"sub": "42", "groups": ["guards"]}
    accounts.change_account(
        store, admit(store, "https://id.test", claims, "").id, Edit({"blocked": True}), "t"
    )
    with store.write():
        assert use_recovery_code(store, local.id, b"first")
        assert use_step(store, local.id, 9)
    store.close()
    assert 'account "42" was blocked' in restore(store.home, tmp_path / "site.zip").kept
    with open_store(store.home) as store:
        assert store.column("SELECT digest FROM recovery_codes") == [b"second"]
        assert not use_step(store, local.id, 9)
        with pytest.raises(Refusal, match="the account is blocked"):
            admit(store, "https://id.test", claims, "")


def test_a_list_does_not_bring_back_what_was_given_and_taken_away_since_the_backup(store, tmp_path):
    run(store, "id,name\nA1,Ann\n")
    make_backup(store, tmp_path / "site.zip", "t")
    newer = "id,name,badge\nA1,Ann,7001\nB2,Ben,7002\nC3,Cy,7003\n"
    run(store, newer)
    change_credential(store, 1, Edit({"state": "lost"}), "t")
    change(store, get_person(store, 2), suspended=True)
    store.close()
    assert restore(store.home, tmp_path / "site.zip").kept == ['badge of "Ann" was lost']
    with open_store(store.home) as store:
        assert actions(run(store, newer)) == ["error", "held", "add"]
        assert holders(store, "badge", "7001") == holders(store, "badge", "7002") == []
        assert actions(run(store, newer, give_back=["B2"]))[1] == "add"


def test_someone_who_was_suspended_under_a_second_number_does_not_return_under_the_first(store, tmp_path):
    make_backup(store, tmp_path / "empty.zip", "t")
    run(store, "id,name\nA1,Ann\n")
    store.close()
    with_ann = restore(store.home, tmp_path / "empty.zip").former_site
    with open_store(store.home) as store:
        run(store, "id,name\nA1,Ann\n")
        change(store, get_person(store, 2), suspended=True)
    restore(store.home, with_ann)
    with open_store(store.home) as store:
        assert get_person(store, 1).suspended


def test_settings_that_were_changed_since_stay_unless_they_are_broken_or_given_back(store, tmp_path):
    file, saved = store.home.settings_file, tmp_path / "site.zip"
    file.write_text(wide := '[mosquitto.devices]\nstolen = ["relays/#"]\n')
    make_backup(store, saved, "t")
    store.close()
    file.write_text("# narrow")
    assert (restore(store.home, saved).kept, file.read_text()) == (
        ['file "facegate.toml" was changed'],
        "# narrow",
    )
    restore(store.home, saved, gives_back=lambda _: True)
    assert file.read_text() == wide
    file.write_text("[broken")
    restore(store.home, saved)
    assert file.read_text() == wide
