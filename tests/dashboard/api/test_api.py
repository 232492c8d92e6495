import io
from datetime import UTC, datetime

import pytest
from enrolled import holders
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate
from other_systems import api_client, app_for, files_holding, log_alarm, log_event, status_of
from prometheus_client.parser import text_string_to_metric_families
from sites import orl_face, orl_jpeg

from shared.operations.doors import save_door
from shared.operations.settings import change_site
from shared.reasons import Reason, Result
from shared.store.log import audit
from shared.store.site import doors

API = "/api/v1"


@pytest.fixture
def app(store):
    return app_for(store.home, status_of(store, open=True))


@pytest.fixture
def api(app, store):
    return api_client(app, store)


def add(api, name="Mary Ann", **fields):
    return api.post(f"{API}/people", json={"name": name, "consent": "signed form", **fields})


def upload(api, person, **files):
    sent = [(io.BytesIO(content), f"{name}.jpg") for name, content in files.items()]
    return api.post(f"{API}/people/{person}/photos", data={"photos": sent})


def test_the_description_is_valid_and_real_answers_fit_it(app, api, store):
    description = app.test_client().get(f"{API}/openapi.json").json
    validate(description)
    add(api, ends="2031-05-01")
    api.put(f"{API}/people/1/card-reading", json={"door": 1})
    log_alarm(store, person=1, score=0.5)
    checked = 0
    for path, operations in description["paths"].items():
        content = operations.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        if "application/json" in content:
            answer = api.get(path.format(person=1, event=1, door=1))
            schema = {**content["application/json"]["schema"], "components": description["components"]}
            assert answer.status_code == 200
            Draft202012Validator(schema).validate(answer.json)
            checked += 1
    assert checked >= 18


def test_a_person_is_enrolled_changed_and_erased(api, store):
    person = add(api, "Zebulon O'Neil", staff_id="A7", pin="481516", badge="04A1B2").json
    assert (person["groups"], person["has_pin"], person["has_badge"]) == ([1], True, True)
    assert [holder.id for holder in holders(store, "pin", "481516")] == [person["id"]]
    at = f"{API}/people/{person['id']}"

    outcome = upload(api, person["id"], one=orl_jpeg(2, 1), two=orl_jpeg(2, 2), notes=b"not a photo").json
    assert (outcome["added"], [one["label"] for one in outcome["refused"]]) == (2, ["notes.jpg"])
    first, second = api.get(at).json["photos"]
    assert api.get(f"{at}/photos/{first}").data == orl_face(2, 1).crop.surroundings
    assert api.delete(f"{API}/people/99/photos/{first}").status_code == 404
    assert api.delete(f"{at}/photos/{first}").status_code == 204

    changed = api.patch(at, json={"suspended": True, "pin": None, "groups": []}).json
    assert changed == {**person, "suspended": True, "has_pin": False, "groups": [], "photos": [second]}
    assert audit.changes_since(store, audit.revision(store) - 1)[0].actor == "token 1"

    assert api.delete(f"{at}/face").json["photos"] == 1
    assert api.get(at).json["has_badge"]
    assert api.delete(at).status_code == 200
    assert api.get(at).status_code == 404
    assert files_holding(store.home, "Zebulon") == []


def test_one_face_is_not_enrolled_under_a_second_name(api):
    first, second = add(api).json["id"], add(api, "Someone else").json["id"]
    upload(api, first, one=orl_jpeg(2, 1))
    answer = upload(api, second, again=orl_jpeg(2, 1))
    assert answer.status_code == 422
    assert 'again.jpg: this face is already enrolled as "Mary Ann"' in answer.json["error"]


def test_names_stay_text_in_searches_and_pages(api):
    names = ["Mary Ann", "O'Neil", "김민수", "A/B+#", "<b>x</b>", "=1+1", "100%"]
    for name in names:
        add(api, name)
    for name in names:
        assert [
            one["name"] for one in api.get(f"{API}/people", query_string={"search": name}).json["people"]
        ] == [name]
    pages = [api.get(f"{API}/people?limit=4&page={page}").json for page in (1, 2)]
    assert [(len(page["people"]), page["more"]) for page in pages] == [(4, True), (3, False)]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"suspend": true}', 400, "unknown field `suspend`"),
        (b'{"suspended": "yes"}', 400, "$.suspended"),
        (b'{"ends": "1 May"}', 400, "$.ends"),
        (b'{"name": "\xff"}', 400, "UTF-8"),
        (b"{", 400, "truncated"),
        (b'{"name": " "}', 422, "name is needed"),
        (b'{"pin": "123456"}', 422, "guess"),
        (b'{"name": "Renamed", "groups": [99]}', 422, "no such group"),
        (b'{"name": "' + b"x" * 300_000 + b'"}', 413, "256,000 bytes"),
    ],
    ids=range(9),
)
def test_a_bad_change_names_its_cause_and_changes_nothing(api, body, status, cause):
    person = add(api).json
    answer = api.patch(f"{API}/people/{person['id']}", data=body)
    assert (answer.status_code, cause in answer.json["error"]) == (status, True), answer.json
    assert api.get(f"{API}/people/{person['id']}").json == person


@pytest.mark.parametrize(
    "path",
    [
        "events?limit=501",
        "events?since=soon",
        "events?persn=1",
        "events?result=x",
        "people?page=0",
        f"events/{2**70}",
    ],
)
def test_a_bad_query_is_refused(api, path):
    answer = api.get(f"{API}/{path}")
    assert (answer.status_code, list(answer.json)) == (400, ["error"])


def test_events_are_filtered_and_paged(api, store):
    change_site(store, "test", time_zone="Europe/Berlin")
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC).timestamp()
    for hour in range(5):
        log_event(store, Result.DENIED if hour % 2 else Result.GRANTED, Reason.PIN, at=noon + 3600 * hour)

    def found(query):
        page = api.get(f"{API}/events{query}").json
        return [event["id"] for event in page["events"]], page["next"]

    assert found("?limit=3") == ([5, 4, 3], 3)
    assert found("?limit=2&before=3") == ([2, 1], None)
    assert found("?result=denied&door=1") == ([4, 2], None)
    assert found("?since=2030-01-01T15:00:00Z") == found("?since=2030-01-01T16:00:00") == ([5, 4], None)
    assert found("/feed") == ([], 5)
    assert found("/feed?after=1&limit=2") == ([2, 3], 3)


def test_an_alarm_is_acknowledged_and_a_door_locked_down(api, store):
    alarm = log_alarm(store, picture=True)
    assert api.get(f"{API}/events/{alarm.id}/picture").mimetype == "image/jpeg"
    api.put(f"{API}/doors/1/lockdown")
    door = api.get(f"{API}/doors/1").json
    assert (door["online"], door["open"], door["lockdown"], door["alarms"]) == (True, True, True, 1)
    assert api.post(f"{API}/alarms/{alarm.id}/acknowledge", json={"note": "the wind"}).status_code == 204
    api.delete(f"{API}/lockdown")
    assert api.get(f"{API}/alarms").json == []
    assert api.get(f"{API}/doors").json == [{**door, "lockdown": False, "alarms": 0}]


def test_health_is_one_bit(store):
    for status, ok in (status_of(store), True), (status_of(store, fault="disk full"), False), (None, False):
        answer = app_for(store.home, status).test_client().get("/healthz")
        assert (answer.status_code, answer.json) == (200 if ok else 503, {"ok": ok})


def test_metrics_count_events_and_name_nobody(api, store):
    name = 'Gate "B"\\1'
    gate = save_door(store, doors.Door(name=name), "test")
    person = add(api).json["id"]
    api.get("/metrics")
    for _ in range(2):
        log_event(store, door=gate.id, person=person)
        text = api.get("/metrics").text
    families = text_string_to_metric_families(text)
    values = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert values["facegate_events_total", name, "granted"] == 2
    assert values["facegate_door_online", name] == 0
    assert values["facegate_door_open", "Front door"] == values[("facegate_people",)] == 1
    assert "Mary" not in text
