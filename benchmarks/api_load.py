"""Times a badge sent through the API, on a quiet site and while thirty clients call as fast as they can.

    python -m benchmarks.api_load

It starts `facegate run` on a scratch site. Half of the clients have a bad token, and none heeds Retry-After.
"""

import json
import statistics
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tabulate import tabulate

from shared.home import Home
from shared.operations.people import add_person
from shared.operations.tokens import add_token
from shared.store.opening import open_store
from shared.store.people.people import Person
from tests.support.sites import Service, wait_for

CLIENTS, PEOPLE, BADGES = 30, 250, 40


def call(connection, token, path, body=None):
    headers = {"Authorization": f"Bearer {token}"}
    connection.request("POST" if body else "GET", f"/api/v1{path}", body and json.dumps(body), headers)
    answer = connection.getresponse()
    return answer.status, json.loads(answer.read())


def keep_calling(port, token, answers, stopping):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        while not stopping.is_set():
            answers.append(call(connection, token, "/people")[0])


def time_badges(port, token, tokens):
    """Returns a row of the table, measured while a client calls with each of the tokens."""
    answers, stopping, times = [], threading.Event(), []
    clients = [threading.Thread(target=keep_calling, args=[port, one, answers, stopping]) for one in tokens]
    for client in clients:
        client.start()
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for number in range(BADGES):
            time.sleep(0.5)
            began = time.monotonic()
            _, decided = call(
                connection, token, "/doors/1/present", {"kind": "badge", "value": f"{7000 + number}"}
            )
            times.append(time.monotonic() - began)
            assert decided["result"] == "granted", decided
    stopping.set()
    for client in clients:
        client.join()
    return len(tokens), statistics.median(times), max(times), dict(Counter(answers))


def main():
    with tempfile.TemporaryDirectory() as folder:
        with open_store(Home(Path(folder))) as store:
            for number in range(PEOPLE):
                person = Person(name=f"Person {number}", declines_face=True)
                add_person(store, person, None, "benchmark", badge=f"{7000 + number}")
            _, reader = add_token(store, "Reader", ["doors:present", "doors:read"], "benchmark")
            good = [
                add_token(store, f"Client {one}", ["people:read"], "benchmark")[1]
                for one in range(CLIENTS // 2)
            ]
        with Service(Path(folder), "run", "--port", "0") as service:
            port = urlsplit(service.address).port
            with closing(HTTPConnection("127.0.0.1", port)) as connection:
                wait_for(lambda: call(connection, reader, "/doors/1")[1]["online"])
            rows = [time_badges(port, reader, tokens) for tokens in ([], good + ["bad"] * len(good))]
    print(tabulate(rows, ["clients", "badge, median s", "badge, worst s", "their answers"], floatfmt=".3f"))


if __name__ == "__main__":
    main()
