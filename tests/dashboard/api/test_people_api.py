import io

import pytest
from enrolled import holders
from other_systems import api_client, app_for
from staff_lists import LISTS

from shared.operations.card_readings import note_card
from shared.operations.settings import change_site
from shared.store.people.card_readings import reading_for

API = "/api/v1"


@pytest.fixture
def api(store):
    client = api_client(app_for(store.home), store)
    client.post(f"{API}/people", json={"name": "Ann", "staff_id": "A7"})
    return client


def test_times_are_kept_to_the_minute_on_the_sites_clock(api, store):
    change_site(store, "test", time_zone="Europe/Berlin")
    saved = api.patch(f"{API}/people/1", json={"starts": "2030-01-07T13:00:00Z", "ends": "9999-12-31"}).json
    assert (saved["starts"], saved["ends"]) == ("2030-01-07 14:00", "9999-12-31")
    assert api.patch(f"{API}/people/1", json={"ends": "9999-12-31T23:59:00-12:00"}).status_code == 422
    assert api.patch(f"{API}/people/1", json={"ends": "2030-02-30"}).status_code == 422
    assert "give a staff id" in api.post(f"{API}/people", json={"name": "ann"}).json["error"]


def test_one_group_or_many_people_are_changed(api):
    bea = api.post(f"{API}/people", json={"name": "Bea"}).json["id"]
    lab = api.post(f"{API}/groups", json={"name": "Lab"}).json["id"]
    assert api.put(f"{API}/people/1/groups/{lab}").json["groups"] == [1, lab]
    assert api.patch(f"{API}/people", json={"people": [1, bea], "join": [lab]}).json == {"changed": 1}
    assert api.delete(f"{API}/people/{bea}/groups/1").json["groups"] == [lab]


def test_a_badge_is_added_and_lost(api, store):
    badge = api.post(f"{API}/people/1/credentials", json={"number": "123:38527"}).json
    assert holders(store, "badge", "8099455")
    assert api.patch(f"{API}/people/2/credentials/{badge['id']}", json={"state": "lost"}).status_code == 404
    assert (
        api.patch(f"{API}/people/1/credentials/{badge['id']}", json={"state": "lost"}).json["state"] == "lost"
    )
    assert api.get(f"{API}/people/1").json["has_badge"] is False


def test_only_a_card_that_was_awaited_there_and_then_can_be_confirmed(api, store):
    path = f"{API}/people/1/card-reading"
    assert api.put(path, json={"door": 1}).json["state"] == "waiting"
    asked = reading_for(store, 1).asked_at
    assert not note_card(store, 2, "7001", asked + 1)
    assert not note_card(store, 1, "7001", asked + 121)
    assert note_card(store, 1, "0:42", asked + 1)
    assert api.post(f"{path}/confirm", json={"card": "7001"}).status_code == 422
    assert api.post(f"{path}/confirm", json={"card": api.get(path).json["card"]}).status_code == 201
    assert holders(store, "badge", "42")


def test_a_list_is_previewed_and_imported_with_a_kept_mapping(api):
    def send(query=""):
        table = io.BytesIO((LISTS / "hr-export.xlsx").read_bytes()), "staff.xlsx"
        return api.post(f"{API}/imports{query}", data={"table": table}).json

    assert send()["values"] == [{"column": "status", "value": "on leave", "rows": 1, "meaning": None}]
    assert api.patch(f"{API}/imports/mapping", json={"status": {"On leave": "away"}}).status_code == 422
    api.patch(f"{API}/imports/mapping", json={"status": {"On leave": "inactive"}})
    imported = send("?commit=true&suspend_missing=true&most_missing=1")
    assert ([row["action"] for row in imported["rows"]], imported["leavers"]) == (["add"] * 4, [1])
    assert api.get(f"{API}/people/1").json["suspended"]


def test_a_pass_is_issued_only_for_doors_that_are_open_to_visitors(api, store):
    wanted = {"name": "Tom", "host": "A7", "doors": [1], "card": "9001", "pin": True}
    assert "not open to visitors" in api.post(f"{API}/passes", json=wanted).json["error"]
    api.put(f"{API}/passes/doors", json={"doors": [1]})
    issued = api.post(f"{API}/passes", json=wanted).json
    assert (issued["state"], holders(store, "pin", issued["pin"])[0].name) == ("valid", "Tom")
    assert (
        api.patch(f"{API}/passes/{issued['id']}/card", json={"state": "returned"}).json["card"] == "returned"
    )
    assert api.post(f"{API}/passes/{issued['id']}/end").json["state"] == "ended"
    assert api.post(f"{API}/passes/1/end").status_code == 404
