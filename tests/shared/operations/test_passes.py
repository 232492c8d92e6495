from datetime import UTC, datetime, timedelta

import pytest
from commands import Commands
from enrolled import change, holders
from other_systems import files_holding

from dashboard.jobs import storage_tasks
from shared.access.modes import Proof, rule_on
from shared.errors import Refusal
from shared.operations import passes
from shared.operations.doors import add_door, change_door
from shared.operations.edits import Edit
from shared.operations.passes import NewPass
from shared.operations.people import add_person
from shared.operations.rulings import access_context
from shared.operations.settings import change_site
from shared.reasons import Reason
from shared.store.people.directory import search_people
from shared.store.people.passes import latest_passes
from shared.store.people.people import Person, get_person
from shared.store.people.taken_away import why_barred
from shared.store.site.doors import get_door


def wall(text):
    return datetime.fromisoformat(text)


@pytest.fixture(autouse=True)
def host(store):
    change_site(store, "test", time_zone="UTC")
    passes.set_visitor_doors(store, [1], "test")
    add_door(store, "Vault", "test")
    return add_person(store, Person(name="Wei Chen"), None, "test", badge="7001")


def issue(store, **details):
    return passes.issue_pass(
        store, NewPass(**{"name": "Zebulon Quill", "host": 1, "doors": [1]} | details), "test"
    )


def reason(store, visitor, door=1, at=None):
    moment = wall(at).replace(tzinfo=UTC) if at else datetime.now(UTC)
    context = access_context(store, get_person(store, visitor), get_door(store, door), moment.timestamp())
    return rule_on(Proof.PIN, context).reason


def test_a_pass_opens_its_doors_from_its_first_minute_to_its_last(store):
    period = ("--starts", "2040-01-07 14:00", "--ends", "2040-01-07 16:30")
    [issued] = Commands(store.home.path).records(
        "pass", "add", "Zed", "--host", "chen", "--door", "vault", *period
    )
    assert (issued["host"], issued["doors"], issued["state"]) == ("Wei Chen", ["Vault"], "waiting")
    assert [person.id for person in holders(store, "pin", issued["pin"])] == [issued["id"]]
    reasons = [
        reason(store, issued["id"], 2, f"2040-01-07 {clock}")
        for clock in ("13:59", "14:00", "16:29", "16:30")
    ]
    assert reasons == [Reason.NOT_STARTED, Reason.PIN, Reason.PIN, Reason.ENDED]
    assert reason(store, issued["id"], 1, "2040-01-07 15:00") is Reason.NO_RULE


@pytest.mark.parametrize(
    ("details", "cause"),
    [
        ({"doors": [1, 2]}, "Vault is not open to visitors"),
        ({"doors": []}, "at least one door"),
        ({"pin": False}, "a PIN or a card"),
        ({"card": "0007001"}, "someone else has that badge"),
        ({"ends": wall("9999-12-31")}, "at most 92 days"),
        ({"ends": wall("2020-01-01")}, "has passed"),
        ({"starts": wall("2040-01-07 14:00"), "ends": wall("2040-01-07 13:00")}, "not after the start"),
        ({"name": "\u200b"}, "a name is needed"),
    ],
)
def test_a_bad_pass_is_refused_whole(store, details, cause):
    with pytest.raises(Refusal, match=cause):
        issue(store, **details)
    assert (latest_passes(store), store.value("SELECT count(*) FROM people")) == ([], 1)


def test_a_pass_needs_a_host_who_works_here_and_the_proofs_that_its_doors_ask_for(store, host):
    with pytest.raises(Refusal, match="cannot be a host"):
        issue(store, host=issue(store).visitor_pass.visitor.id)
    change_door(store, 1, Edit({"mode": "face-and-code"}), "test")
    with pytest.raises(Refusal, match="both a card and a PIN"):
        issue(store)
    change(store, host, suspended=True)
    with pytest.raises(Refusal, match="cannot be a host"):
        issue(store, card="9001", pin=True)


def test_a_card_is_lent_again_only_after_its_pass_has_ended(store):
    first = issue(store, card="9001").visitor_pass.visitor
    with pytest.raises(Refusal, match="someone else has"):
        issue(store, card="9001")
    Commands(store.home.path).text("pass", "end", "zebulon quill")
    assert reason(store, first.id) is Reason.SUSPENDED
    second = issue(store, card="9001").visitor_pass.visitor
    assert holders(store, "badge", "9001") == [second]
    passes.mark_loaned_card(store, second.id, "lost", "test")
    passes.end_pass(store, second.id, "test")
    with pytest.raises(Refusal, match="reported lost"):
        issue(store, card="9001")


def test_a_visitor_is_kept_apart_from_the_staff(store, host):
    visitor = issue(store, name="Wei Chen").visitor_pass.visitor
    assert [one.person for one in search_people(store, "chen").people] == [host]
    for values in ({"join": [1]}, {"declines_face": False}, {"ends": None}, {"staff_id": "7"}):
        with pytest.raises(Refusal, match="add them as a person"):
            change(store, visitor, **values)


def test_a_pass_erases_itself_some_days_after_its_end(store):
    old, recent = (issue(store, name=name).visitor_pass.visitor for name in ("Zebulon Quill", "Yara Stone"))
    for visitor, days in ((old, 8), (recent, 6)):
        change(
            store, visitor, starts=None, ends=datetime.now(UTC).replace(tzinfo=None) - timedelta(days=days)
        )
    storage_tasks()["old passes"](store)
    assert [one.visitor.name for one in latest_passes(store)] == ["Yara Stone"]
    assert (files_holding(store.home, "Zebulon"), why_barred(store, old)) == ([], None)
