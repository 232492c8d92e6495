import io
import json
import re
import zipfile

from dashboards import group_photo, upload, words
from enrolled import enrol, holders, visit
from other_systems import files_holding
from sites import orl_face, orl_jpeg

from recognizer.site import Recognition, site_samples
from shared.store.log.reviews import reviews_of
from shared.store.people import people, samples
from shared.store.people.directory import count_people

NAMES = ["Mary Ann", "O'Neil", "김민수", "A/B+#", "<b>x</b>", "=1+1", "Mary Ann"]


def recognized(store, person, photo):
    return Recognition.load(store).matcher.match(orl_face(person, photo).description)


def origins(store, person):
    return [sample.origin for sample in site_samples(store, "built-in", person.id)]


def test_a_group_photo_asks_which_face_and_enrols_the_chosen_one(store, admin):
    def photo():
        return io.BytesIO(group_photo(2, 6)), "both.jpg"

    assert len(admin.send("/people/photo-check", photo=photo()).json["choices"]) == 2
    assert "several faces" in admin.refusal("/people/new", name="Ann", consent="form", photo=photo())
    assert count_people(store) == 0

    for face in (0, 1):
        admin.do("/people/new", name=f"Face {face}", consent="form", photo=photo(), face_0=face)
    assert {recognized(store, 2, 1).candidate, recognized(store, 6, 1).candidate} == {1, 2}


def test_bad_photos_are_named_and_good_ones_kept(store, admin):
    def junk():
        return io.BytesIO(b"not a photo"), "notes.jpg"

    assert "not a photo" in admin.refusal("/people/photo-check", photo=junk())
    assert "consent" in admin.refusal("/people/new", name="Ann", photo=upload(2, 1))
    assert "add a photo" in admin.refusal("/people/new", name="Ann", consent="form").lower()
    page = words(admin.do("/people/new", name="Ann", consent="form", group=1, photo=[junk(), upload(2, 1)]))
    assert "1 photo added for Ann. 1 left out. notes.jpg: The file is not a photo" in page
    assert "2 photos added" in admin.do("/people/1/photos", photo=[upload(2, 2), upload(2, 3)])
    assert recognized(store, 2, 2).accepted


def test_awkward_names_are_right_in_pages_search_and_exports(store, admin):
    for number, name in enumerate(NAMES, 1):
        admin.do("/people/new", name=name, consent="form", group=1, photo=upload(number, 1))
        event = visit(store, orl_face(number, 2), person=number)
        for path in ("/", "/people", f"/people/{number}", f"/events/{event}", "/review/grants", "/audit"):
            page = admin.page(path)
            assert name in words(page), path
            assert "<b>x" not in page
        assert f'href="/people/{number}"' in admin.page("/people", q=name)
        suggestion = admin.client.get("/people/suggestions", query_string={"q": name}).json["names"][-1]
        assert re.findall(r'id="event-(\d+)"', admin.page("/events", who=suggestion)) == [str(event)]
        with (
            admin.send(f"/people/{number}/export") as export,
            zipfile.ZipFile(io.BytesIO(export.data)) as held,
        ):
            records = [json.loads(held.read(file)) for file in held.namelist() if file.endswith(".json")]
        assert name in json.dumps(records, ensure_ascii=False)
    assert '2 people are named "Mary Ann"' in admin.reads("/events", who="Mary Ann")


def test_editing_keeps_the_codes_and_never_shows_them(store, admin):
    details = {"name": "Ann", "declines_face": "yes", "group": 1}
    admin.do("/people/new", **details, pin="493817", badge="B-99887766")
    before = people.get_person(store, 1)
    assert not re.search("493817|99887766", admin.page("/people/1/edit"))
    admin.do("/people/1/edit", **details, pin="", badge="")
    assert holders(store, "pin", "493817") == [before]

    assert "not after the start" in admin.refusal(
        "/people/1/edit", **details, starts="2030-01-02", ends="2030-01-01"
    )
    admin.do("/people/1/edit", **details, no_pin="yes")
    assert (holders(store, "pin", "493817"), holders(store, "badge", "B-99887766")) == ([], [before])
    assert "Denied" in admin.do("/people/1/suspension", suspended="yes")


def test_erasing_leaves_no_name_photo_or_template_in_the_home_folder(store, admin):
    admin.do("/people/new", name="Zebulon Quill", consent="form", group=1, photo=[upload(2, 1), upload(2, 2)])
    event = visit(store, orl_face(2, 7), person=1, alarm=True)
    admin.do("/review/confirm", event=event, person=1)
    admin.do("/alarms/acknowledge", event=event, note="It was Zebulon")
    faces = [orl_face(2, photo) for photo in (1, 2, 7)]
    traces = [face.crop.surroundings[700:760] for face in faces]
    traces += [face.description.to_bytes()[400:460] for face in faces]

    def stored():
        return b"".join(file.read_bytes() for file in store.home.path.rglob("*") if file.is_file())

    assert sum(trace in stored() for trace in traces) >= 4
    assert "Zebulon" not in admin.do("/people/1/erase", extent="person")
    assert not any(trace in stored() for trace in traces)
    assert files_holding(store.home, "Zebulon") == files_holding(store.home, "zebulon") == []
    assert "Erased person" in admin.reads(f"/events/{event}")
    assert admin.client.get(f"/events/{event}/picture").status_code == 404


def test_erasing_the_face_keeps_the_badge(store, admin):
    admin.do("/people/new", name="Ann", consent="form", group=1, badge="12345678", photo=upload(2, 1))
    admin.do("/people/1/erase", extent="face")
    assert samples.samples_of(store, 1) == []
    assert holders(store, "badge", "12345678")


def test_not_this_person_is_one_click_that_recognition_learns_from_and_can_be_undone(store, guard):
    ann = enrol(store, "Ann", 2)
    event = visit(store, orl_face(2, 7), person=ann.id)
    assert recognized(store, 2, 7).accepted
    assert "Not this person" in guard.reads(f"/events/{event}")

    assert "Marked as not Ann" in guard.do("/review/reject", event=event, person=ann.id)
    assert "rejected" in origins(store, ann)
    assert not recognized(store, 2, 7).accepted
    assert "Marked as not Ann" in guard.reads("/review/done")

    guard.do("/review/undo", event=event, seen=reviews_of(store, [event])[event].at)
    assert recognized(store, 2, 7).accepted


def test_the_queue_groups_one_strangers_visits(store, guard):
    ann = enrol(store, "Ann", 2)
    same = [visit(store, orl_face(38, 1), candidate=ann.id) for _ in range(3)]
    other = visit(store, orl_face(31, 1), candidate=ann.id)
    assert re.findall(r'id="case-(\d+)"', guard.page("/review")) == [str(other), str(same[-1])]
    assert "Undo" in guard.do("/review/dismiss", event=same, place="queue")
    assert re.findall(r'id="case-(\d+)"', guard.page("/review")) == [str(other)]


def test_a_guards_click_gives_no_stranger_access(store, guard, admin):
    ann = enrol(store, "Ann", 2)
    event = visit(store, orl_face(38, 1), candidate=ann.id)
    guard.send("/review/confirm", event=event, who="Ann")
    assert guard.send(f"/review/{event}/enrol", name="Eve", consent="form", group=1).status_code == 403
    assert not recognized(store, 38, 1).accepted

    assert "group" in admin.refusal(f"/review/{event}/enrol", name="Eve", consent="form")
    assert "consent" in admin.refusal(f"/review/{event}/enrol", name="Eve", group=1)
    admin.do(f"/review/{event}/enrol", name="Eve", consent="form", group=1)
    assert recognized(store, 38, 1).accepted


def test_grants_are_confirmed_in_a_batch_and_named_misses_are_listed(store, guard):
    ann = enrol(store, "Ann", 2)
    grants = [visit(store, orl_face(2, photo), person=ann.id) for photo in (6, 7, 8)]
    assert "2 visits confirmed" in guard.do("/review/grants", event=grants[:2])
    assert set(reviews_of(store, grants)) == set(grants[:2])

    misses = [visit(store, orl_face(2, photo), candidate=ann.id) for photo in (9, 10)]
    assert "Nobody stands out" in guard.reads("/models")
    guard.do("/review/confirm", event=misses, who="ann")
    assert "Ann 2 misses" in guard.reads("/models")


def test_an_import_is_previewed_then_committed_and_lists_leavers(store, admin):
    def run(rows, **fields):
        table = io.BytesIO(f"Staff id;Name;Ends\n{rows}".encode("cp1252")), "staff.csv"
        photos = [(io.BytesIO(orl_jpeg(2, 1)), "photos/E1/front.jpg")]
        return words(admin.do("/people/import", table=table, photos=photos, consent="contract", **fields))

    rows = "E1;Zoë;\nE2;Bob;\nE3;Cy;someday\n"
    preview = run(rows)
    assert "2 new" in preview
    assert re.search('4 Cy E3 Left out .*"someday"', preview)
    assert count_people(store) == 0
    run(rows, commit="yes")
    assert len(samples.samples_of(store, people.pick_person(store, "Zoë").id)) == 1
    assert re.search(r"Not on this list.*Bob \(E2\).*1 changed", run("E1;Zoë;2040-01-01\n"))

    outside = [(io.BytesIO(b"x"), "photos/../../outside.jpg")]
    assert "rename it" in admin.refusal("/people/import", table=(io.BytesIO(b"x"), "a.csv"), photos=outside)


def test_trying_a_photo_logs_nothing(store, guard):
    assert "nobody is enrolled" in guard.do("/try", file=upload(2, 7))
    enrol(store, "Ann", 2)
    assert re.search("Matches Ann.*Front door.*Granted", words(guard.do("/try", file=upload(2, 7))))
    assert "No match" in guard.do("/try", file=upload(38, 1))
    both = words(guard.do("/try", file=(io.BytesIO(group_photo(6, 2)), "both.jpg")))
    assert "shows 2 faces" in both
    assert len(re.findall("No match|Matches Ann", both)) == 2
    assert store.value("SELECT count(*) FROM events") == 0
