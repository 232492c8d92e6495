"""Staff at the dashboard, without a browser."""

import base64
import hmac
import html
import io
import re
import time

import jinja2
import numpy as np
import pytest
from other_systems import app_for, status_of
from sites import orl_jpeg

from recognizer.evaluation.orl import orl_photo
from shared.operations.accounts import add_account
from shared.vision.picture import encode_jpeg

PASSWORD = "correct horse battery"


class _Compiled(jinja2.BytecodeCache):
    """Spares each test's app from compiling the templates again."""

    def __init__(self):
        self.code = {}

    def load_bytecode(self, bucket):
        bucket.code = self.code.get(bucket.key)

    def dump_bytecode(self, bucket):
        self.code[bucket.key] = bucket.code


_compiled = _Compiled()


def dashboard_of(store, recognizer_client=None):
    app = app_for(store.home, status_of(store), recognizer_client)
    app.jinja_env.bytecode_cache = _compiled
    return app


class Staff:
    """Sends forms as the pages' script does."""

    def __init__(self, app, address="127.0.0.1"):
        self.client = app.test_client()
        self.client.environ_base["REMOTE_ADDR"] = address
        self.token = self._token()

    def sign_in(self, name, password=PASSWORD, **fields):
        response = self.send("/sign-in", name=name, password=password, **fields)
        self.token = self._token()
        return response

    def send(self, path, **fields):
        return self.client.post(path, data={"csrf_token": self.token, **fields}, headers={"X-Script": "go"})

    def do(self, path, **fields):
        """Returns the page that follows."""
        response = self.send(path, **fields)
        assert response.status_code == 200, response.text
        return self.page(response.json["location"]) if response.is_json else response.text

    def refusal(self, path, **fields):
        response = self.send(path, **fields)
        assert response.status_code == 422, response.text
        return response.json["error"]

    def page(self, path, **query):
        response = self.client.get(path, query_string=query or None, follow_redirects=True)
        assert response.status_code == 200, response.text
        return response.text

    def reads(self, path, **query):
        return words(self.page(path, **query))

    def _token(self):
        """From the form that a site shows before it has an administrator, or after."""
        pages = self.client.get("/set-up/unused").text + self.client.get("/sign-in").text
        return re.search(r'name="csrf_token" value="(.+?)"', pages)[1]


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def signed_in(app, store, role, name=None):
    add_account(store, name or role, role, PASSWORD, "test")
    staff = Staff(app)
    assert staff.sign_in(name or role).status_code == 200
    return staff


def app_code(key, steps_ahead=0):
    """What an authenticator app shows, worked out by RFC 6238 without the product's library."""
    step = int(time.time()) // 30 + steps_ahead
    digest = hmac.digest(base64.b32decode(key.replace(" ", "")), step.to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"


def upload(person, photo):
    return io.BytesIO(orl_jpeg(person, photo)), f"{person}-{photo}.jpg"


def group_photo(*people):
    """ORL's people side by side, equally large."""
    return encode_jpeg(np.hstack([np.pad(orl_photo(one, 1), 40, constant_values=60) for one in people]), 98)


@pytest.fixture
def app(store):
    return dashboard_of(store)


@pytest.fixture
def admin(app, store):
    return signed_in(app, store, "administrator")


@pytest.fixture
def guard(app, store):
    return signed_in(app, store, "guard")
