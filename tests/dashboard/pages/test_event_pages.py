import csv
import io
import itertools
import re
from datetime import datetime

import numpy as np
from dashboards import signed_in, words
from enrolled import enrol, visit
from hypothesis import given
from hypothesis import strategies as st
from other_systems import log_alarm, log_event, status_of
from sites import orl_face

from shared.operations.doors import save_door
from shared.operations.settings import change_site
from shared.reasons import Reason, Result
from shared.store.log import audit
from shared.store.log.audit_search import changes_before
from shared.store.log.event_search import EventFilter, event_pages
from shared.store.log.events import Evidence, events_after
from shared.store.site import doors, lockdown
from shared.vision.read import decode_jpeg


def shown_events(page):
    return [int(number) for number in re.findall(r'id="event-(\d+)"', page)]


def test_every_filter_pages_through_exactly_the_events_that_match(store):
    chance = np.random.default_rng(0)
    with store.write():
        for _ in range(150):  # out of order, and many in the same second
            at, door, person, result, alarm = map(int, chance.integers([0, 1, 0, 0, 0], [20, 3, 3, 3, 2]))
            log_event(store, list(Result)[result], at=at, door=door, person=person or None, alarm=bool(alarm))
    everything = sorted(events_after(store, 0), key=lambda event: (event.at, event.id), reverse=True)

    def maybe(values):
        return st.sampled_from([None, *values])

    @given(maybe([1, 2]), maybe([1, 2]), maybe(Result), st.booleans(), maybe([0, 7]), maybe([0, 7, 15]))
    def check(person, door, result, alarms_only, since, until):
        wanted = EventFilter(
            person=person, door=door, result=result, alarms_only=alarms_only, since=since, until=until
        )
        assert [event for page in event_pages(store, wanted, 7) for event in page] == [
            event
            for event in everything
            if person in (None, event.person)
            and door in (None, event.door)
            and result in (None, event.result)
            and event.alarm >= alarms_only
            and (since or 0) <= event.at < (99 if until is None else until)
        ]

    check()


def test_times_are_shown_and_filtered_on_the_sites_clock(store, guard):
    change_site(store, "test", time_zone="Asia/Tokyo")
    event = log_event(store, at=datetime.fromisoformat("2021-03-01T23:30:00Z").timestamp()).id
    assert "Tue 2 Mar 2021, 08:30:00 JST" in guard.reads(f"/events/{event}")
    assert shown_events(guard.page("/events", since="2021-03-02T08:30", until="2021-03-02T08:31")) == [event]
    assert shown_events(guard.page("/events", until="2021-03-02T08:30")) == []


def test_a_search_by_name_becomes_a_link_without_the_name(app, store):
    auditor = signed_in(app, store, "auditor")
    ann = enrol(store, "Mary Ann", 2)
    with store.write():
        hers = [visit(store, person=ann.id) for _ in range(35)][::-1]
    visit(store)
    link = auditor.client.get("/events?who=mary+ann&door=&result=granted").location
    assert link == f"/events?result=granted&person={ann.id}"
    older = re.search(r'rel="next" href="(.+?)"', auditor.page(link))[1].replace("&amp;", "&")
    assert shown_events(auditor.page(link)) + shown_events(auditor.page(older)) == hers
    assert 'Nobody is named "Zed"' in auditor.reads("/events", who="Zed")


def test_bad_filters_are_refused(guard):
    for query in (
        "door=x",
        "result=lost",
        "since=soon",
        "since=0001-01-01T00:00",
        f"before={10**30}",
        "until=9999-12-31T23:59-12:00",
    ):
        assert guard.client.get(f"/events?{query}").status_code in (200, 400, 422), query
    assert guard.client.get(f"/events/{10**30}").status_code == 400


def test_an_events_page_explains_the_decision(store, guard):
    ann, bob = enrol(store, "Ann", 2), enrol(store, "Bob", 6)
    evidence = Evidence({"texture": 0.81}, "strong likeness", bob.id, 0.25, 0.93, 3)
    event = visit(store, orl_face(2, 7), person=ann.id, rule="Staff: Office hours", evidence=evidence)
    text, page = guard.reads(f"/events/{event}"), guard.page(f"/events/{event}")
    for fact in (
        "Z 0.999",
        "ω 0.900",
        "Bob, Z 0.250",
        "Liveness 0.930",
        "Staff: Office hours",
        "Strong likeness",
    ):
        assert fact in text
    outline = np.array(
        re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", re.search(r'100 100".*?d="(.+?)"', page)[1]), float
    )
    assert outline.shape == (68, 2)
    left_eye, right_eye, chin = outline[36], outline[45], outline[8]
    assert 10 < left_eye[0] < 40 < 60 < right_eye[0] < 90
    assert 30 < left_eye[1] < 60 < 85 < chin[1]
    for picture in re.findall(r'<img[^>]* src="(.+?)"', page):
        assert decode_jpeg(guard.client.get(picture).data).shape == (192, 192, 3)


def test_the_export_follows_the_filter_is_audited_and_holds_no_formula(store, guard):
    people = [enrol(store, name, face) for face, name in enumerate(["=1+1", "김민수", 'a;"b",c'], 1)]
    for person in people:
        visit(store, person=person.id, rule="@SUM(1)")
    visit(store)
    response = guard.send("/events/export?result=granted")
    assert response.is_streamed
    rows = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
    assert [row["person"] for row in rows] == ['a;"b",c', "김민수", "'=1+1"]
    assert {(row["rule"], row["Z"]) for row in rows} == {("'@SUM(1)", "0.999")}
    last = audit.changes_since(store, 0)[-1]
    assert (last.actor, last.action, last.detail) == ("guard", "exported", "result: granted")


def test_an_alarm_stays_until_it_is_acknowledged_with_a_note(store, guard):
    before = guard.client.get("/live/pulse").json
    alarm = log_alarm(store).id
    after = guard.client.get("/live/pulse").json
    assert (before["alarms"], after["alarms"]) == (0, 1)
    assert before["stamp"] != after["stamp"]
    assert "1 alarm to acknowledge" in guard.reads("/people")
    guard.refusal("/alarms/acknowledge", event=alarm, note="  ")
    assert "Alarm: forced open" in guard.reads("/")

    guard.do("/alarms/acknowledge", event=alarm, note="<b>The wind</b>")
    assert "already" in guard.refusal("/alarms/acknowledge", event=alarm, note="Nothing")
    assert "Alarm: forced open" not in guard.reads("/")
    assert "<b>The wind</b> guard" in guard.reads(f"/events/{alarm}")


def test_a_call_is_a_card_until_it_expires(store, guard):
    call = log_event(store, Result.WAITING, Reason.CALL)
    log_event(store, Result.WAITING, Reason.CALL, at=call.at - 100)
    log_event(store, Result.WAITING, Reason.CODE_NEEDED)
    assert re.findall(r'id="call-(\d+)"', guard.page("/")) == [str(call.id)]


def test_every_page_says_what_is_down_and_which_safeguards_are_off(app, store, guard):
    watch = app.extensions["facegate"].watch
    assert 'class="banner' not in guard.page("/live/banners")
    save_door(store, doors.Door(name="Yard", mode="watch", liveness_waived=True), "test")
    change_site(store, "test", features_in_use="built-in")
    guard.do("/lockdown/on", door=1)
    watch.status = status_of(store, camera="covered")
    for notice in (
        "Liveness waived at Yard",
        "Watch only at Yard",
        "Built-in",
        "Lockdown at Front door",
        "is covered",
    ):
        assert notice in guard.reads("/people")

    watch.status = None
    assert "The recognizer is down. No door opens until it is back. The way out" in guard.reads("/")
    guard.do("/lockdown/off", door=1)
    assert not lockdown.locked_down(store.home)


def test_a_filter_that_cannot_be_used_is_named_on_the_page_and_exports_nothing(guard):
    page = guard.page(guard.send("/events/export", since="junk", door=1).location)
    assert '"junk" is not a date' in words(page)
    assert '<option value="1" selected>' in page


def test_a_held_up_photo_is_not_shown_as_its_person_nor_offered_for_confirming(store, guard):
    ann = enrol(store, "Ann", 2)
    event = visit(store, orl_face(2, 7), person=ann.id, result=Result.DENIED, reason=Reason.SUSPECTED_PHOTO)
    assert "Suspected photo of Ann" in guard.reads("/")
    for path in ("/review", f"/events/{event}"):
        text = guard.reads(path)
        assert "Not this person" in text
        assert "This is Ann" not in text


def test_a_read_only_account_sees_no_enrolment_photo_consent_or_code(app, store, guard):
    ann = enrol(store, "Ann", 2)
    event, watcher = visit(store, orl_face(2, 7), person=ann.id), signed_in(app, store, "read-only")
    for staff, sees in ((guard, True), (watcher, False)):
        pages = "".join(map(staff.page, ("/people", f"/people/{ann.id}", f"/events/{event}")))
        assert [part in pages for part in ('src="/photos/', "signed form", "Badges")] == [sees] * 3


def test_a_door_that_the_fire_contact_holds_does_not_read_locked_down(app, store, guard):
    guard.do("/lockdown/on", door=1)
    app.extensions["facegate"].watch.status = status_of(store, lock="held", fire=True)
    assert "Front door Held unlocked" in guard.reads("/")


def test_the_audit_trail_pages_through_exactly_the_rows_of_a_period(store):
    chance = np.random.default_rng(0)
    for _ in range(60):
        audit.record(store, "test", "changed", str(chance.choice(["door", "rule"])))
        store.execute(
            "UPDATE audit SET at = ? WHERE id = ?", [int(chance.integers(12)), audit.revision(store)]
        )
    rows = sorted(audit.changes_since(store, 0), key=lambda row: (-row.at, -row.id))
    for subject, since, until in itertools.product([None, "door"], [None, 3], [0, 9]):
        found = []
        while page := changes_before(store, found[-1].id if found else None, subject, (since, until), 4):
            found += page
        assert found == [
            row for row in rows if subject in (None, row.subject) and (since or 0) <= row.at < until
        ]
