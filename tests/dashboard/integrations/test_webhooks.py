import base64
import hmac
import threading
import time

import pytest
from other_systems import Receiver, Trickler, log_alarm, log_event
from sites import free_port, orl_face, wait_for

from dashboard.integrations.webhooks import EndpointDown, QueueSender, Rejected, send_test
from dashboard.integrations.workers import running_integrations
from recognizer.people.erase import erase_person
from shared.errors import Refusal
from shared.operations.alarms import acknowledge
from shared.operations.people import add_person
from shared.operations.webhooks import add_webhook
from shared.reasons import Reason, Result
from shared.store.integrations import webhooks
from shared.store.integrations.webhooks import Webhook
from shared.store.log import alarms
from shared.store.people import people
from tests.support.loopback import LoopbackServer


def add(store, url, name="Pager", **options):
    return add_webhook(store, Webhook(name=name, url=url, **options), "test")


def as_stored(store, webhook):
    [stored] = (one for one in webhooks.all_webhooks(store) if one.id == webhook.id)
    return stored


def running(store):
    return running_integrations(store.home, None, lambda: None)


def deliver(store, webhook):
    """One pass over all that is due. Gives the pauses that the courier asked for."""
    webhooks.queue_new_events(store, time.time())
    courier = QueueSender(webhook)
    return [courier.deliver_next(store) for _ in range(webhooks.waiting_deliveries(store, webhook.id))]


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started


def test_a_message_is_signed_as_the_standard_says(store, receiver):
    webhook = add(store, receiver.url)
    person = add_person(store, people.Person(name='김민수 "O\'Neil" <b>', consent="yes"), [], "test")
    log_event(store, person=person.id, assured=True)
    deliver(store, webhook)

    [request], [message] = receiver.requests, receiver.taken
    key = base64.b64decode(webhooks.signing_secret(store.home, webhook).removeprefix("whsec_"))
    signed = (
        f"{request.headers['webhook-id']}.{request.headers['webhook-timestamp']}.".encode() + request.body
    )
    expected = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert request.headers["webhook-signature"] == f"v1,{expected}"
    assert "." not in request.headers["webhook-id"]
    assert message["type"] == "event.granted"
    assert message["data"]["person"] == {"id": person.id, "name": person.name}
    assert message["data"]["door"] == {"id": 1, "name": "Front door"}


@pytest.mark.parametrize(
    ("result", "reason"),
    [(Result.GRANTED, Reason.FACE_WITHOUT_LIVENESS), (Result.RECOGNIZED, Reason.WATCH_ONLY)],
)
def test_what_could_not_open_a_real_lock_is_only_recognized(store, receiver, result, reason):
    webhook = add(store, receiver.url)
    log_event(store, result, reason)
    deliver(store, webhook)
    assert receiver.taken[0]["type"] == "event.recognized"
    assert b"granted" not in receiver.requests[0].body


def test_pictures_go_only_where_asked_for(store, receiver):
    both = add(store, receiver.url), add(store, receiver.url, "Archive", pictures=True)
    log_event(store, picture=True)
    for webhook in both:
        deliver(store, webhook)
    plain, with_picture = (message["data"] for message in receiver.taken)
    assert "picture" not in plain
    assert base64.b64decode(with_picture["picture"]) == orl_face(2, 7).crop.surroundings
    assert len({webhooks.signing_secret(store.home, webhook) for webhook in both}) == 2


@pytest.mark.parametrize(
    ("sends", "expected"),
    [
        ("events", ["alarm.raised", "alarm.escalated", "event.denied"]),
        ("alarms", ["alarm.raised", "alarm.escalated"]),
        ("escalations", ["alarm.escalated"]),
    ],
)
def test_each_gets_what_it_asked_for_from_now_on_and_alarms_first(store, receiver, sends, expected):
    log_event(store)
    webhook = add(store, receiver.url, sends=sends)
    log_event(store, Result.DENIED, Reason.UNKNOWN)
    log_alarm(store, at=time.time() - 301)
    webhooks.queue_new_events(store, time.time())
    webhooks.escalate_overdue_alarms(store, time.time())
    deliver(store, webhook)
    assert [message["type"] for message in receiver.taken] == expected


def test_only_overdue_unacknowledged_alarms_escalate_and_only_once(store, receiver):
    webhooks.write_escalation_minutes(store, 10)
    now = time.time()
    overdue, seen, fresh = (log_alarm(store, at=now - age) for age in (601, 700, 500))
    acknowledge(store, [seen.id], "the wind", "guard")
    webhooks.escalate_overdue_alarms(store, now)
    assert alarms.find_alarm(store, overdue.id).escalated_at is None  # there was nobody to tell

    webhook = add(store, receiver.url, sends="escalations")
    for _ in range(2):
        webhooks.escalate_overdue_alarms(store, now)
    deliver(store, webhook)
    assert [message["data"]["id"] for message in receiver.taken] == [overdue.id]
    assert [alarms.find_alarm(store, one.id).escalated_at for one in (overdue, seen, fresh)] == [
        now,
        None,
        None,
    ]


def test_an_outage_is_waited_out_in_order_with_the_same_message_id(store):
    answers = iter([503, 429, 502])
    with Receiver(lambda _: next(answers, 200)) as receiver:
        webhook = add(store, receiver.url)
        logged = [log_event(store).id for _ in range(3)]
        assert deliver(store, webhook) == [1, 2, 4]
        assert "502" in as_stored(store, webhook).fault
        deliver(store, webhook)
    assert [message["data"]["id"] for message in receiver.taken] == logged
    assert len({request.headers["webhook-id"] for request in receiver.requests[:4]}) == 1
    assert as_stored(store, webhook).fault == ""


def test_a_rejected_message_steps_aside_and_is_given_up_after_three_days(store):
    with Receiver(lambda message: 500 if message["data"]["id"] == 1 else 200) as receiver:
        webhook = add(store, receiver.url)
        rejected, other = log_event(store), log_event(store)
        deliver(store, webhook)
    assert [message["data"]["id"] for message in receiver.taken] == [other.id]
    webhooks.give_up_old_deliveries(store, time.time() + 2 * 86_400)
    assert webhooks.next_delivery(store, webhook.id, time.time() + 3).event == rejected.id
    webhooks.give_up_old_deliveries(store, time.time() + 3 * 86_400 + 1)
    assert webhooks.waiting_deliveries(store, webhook.id) == 0
    assert as_stored(store, webhook).given_up == 1


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(store, status):
    with Receiver(lambda _: status) as receiver, pytest.raises(Rejected, match="redirect"):
        send_test(store.home, add(store, receiver.url))
    assert [request.path for request in receiver.requests] == ["/hook"]


def test_a_restart_loses_nothing_and_repeats_nothing(store, receiver):
    webhook = add(store, receiver.url)
    logged = [log_event(store).id]
    with running(store):
        wait_for(lambda: as_stored(store, webhook).delivered_at)
    logged += [log_event(store).id for _ in range(3)]
    with running(store):
        receiver.wait_for(4)
    assert [message["data"]["id"] for message in receiver.taken] == logged


def test_a_hanging_endpoint_holds_up_neither_another_nor_the_log(store, receiver):
    released = threading.Event()
    with Receiver(lambda _: released.wait(60) and 200) as hanging, running(store):
        add(store, hanging.url, "Hanging")
        add(store, receiver.url)
        log_event(store)
        wait_for(lambda: hanging.requests)
        log_alarm(store, at=time.time() - 301)
        types = {message["type"] for message in receiver.wait_for(3)}
        assert hanging.taken == []
        released.set()
    assert types == {"event.recognized", "alarm.raised", "alarm.escalated"}


def test_an_endpoint_that_trickles_its_answer_is_given_up_at_the_deadline(store, monkeypatch):
    monkeypatch.setattr("dashboard.integrations.webhooks.ANSWER_SECONDS", 1)
    with LoopbackServer(Trickler) as trickling:
        webhook = add(store, f"http://{trickling.address}/hook")
        log_event(store)
        assert deliver(store, webhook) == [1]
    assert "did not answer within 1 second" in as_stored(store, webhook).fault


def test_a_login_in_the_address_is_sent_as_basic_authorization(store, receiver):
    send_test(store.home, add(store, f"http://ann:p%40ss@{receiver.address}/hook"))
    assert receiver.requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'ann:p@ss').decode()}"


def test_someone_erased_while_a_message_waits_is_not_named(store, receiver):
    webhook = add(store, receiver.url, pictures=True)
    person = add_person(store, people.Person(name="Mary Ann", consent="yes"), [], "test")
    log_event(store, person=person.id, candidate=person.id, picture=True)
    webhooks.queue_new_events(store, time.time())
    erase_person(store, person.id, "test")
    deliver(store, webhook)
    assert receiver.taken[0]["data"]["person"]["name"] is None
    assert receiver.taken[0]["data"]["picture"] is None


def test_the_secret_parts_of_an_address_are_never_shown(store):
    webhook = add(store, f"http://user:hunter2@127.0.0.1:{free_port()}/hunter2?key=hunter2")
    with pytest.raises(EndpointDown, match="cannot be reached") as fault:
        send_test(store.home, webhook)
    assert "hunter2" not in f"{fault.value} {webhook.host} {store.column('SELECT detail FROM audit')}"


@pytest.mark.parametrize(
    "url",
    ["", "example.org", "file:///notes", "http://", "http://a b/", "http://a:x/", "http://a/\n#", "http://["],
)
def test_an_unusable_address_is_refused(store, url):
    with pytest.raises(Refusal, match="address looks like"):
        add(store, url)
