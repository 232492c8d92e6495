import base64
import html
import re

import cv2
import numpy as np
import pytest
from commands import Commands
from dashboards import PASSWORD, Staff, app_code, words
from other_systems import api_client, files_holding

from shared.store.log import audit
from shared.store.staff.accounts import account_named


def set_up(staff, **more):
    """Returns the app's key and the recovery codes."""
    page = staff.page("/account/code")
    key, seed = re.search(r'id="key">(.*?)<', page)[1], re.search(r'name="seed" value="(.*?)"', page)[1]
    shown = staff.do("/account/code", seed=seed, new_code=app_code(key), current=PASSWORD, **more)
    return key, re.search(r'id="recovery-codes">(.*?)<', shown, re.DOTALL)[1].split()


def gets_in(app, code, password=PASSWORD, address="127.0.0.1"):
    staff = Staff(app, address)
    staff.sign_in("guard", password, code=code)
    return staff.client.get("/live/pulse").status_code == 200


def test_the_qr_code_holds_the_key_that_is_shown(guard):
    page = guard.page("/account/code")
    png = base64.b64decode(html.unescape(re.search(r'base64,(.*?)"', page)[1]))
    address = cv2.QRCodeDetectorAruco().detectAndDecode(cv2.imdecode(np.frombuffer(png, np.uint8), 0))[0]
    key = re.search(r'id="key">(.*?)<', page)[1].replace(" ", "")
    assert address == f"otpauth://totp/Facegate:guard?secret={key}&issuer=Facegate"


def test_both_the_password_and_a_fresh_code_are_needed(app, store, guard):
    elsewhere = Staff(app)
    elsewhere.sign_in("guard")
    key, recovery = set_up(guard)
    assert elsewhere.client.get("/live/pulse").status_code == 303
    assert 'name="code"' in Staff(app).sign_in("guard").text
    following = app_code(key, steps_ahead=1)
    tries = [
        ("", PASSWORD),
        (app_code(key, -1), PASSWORD),
        (app_code(key, 4), PASSWORD),
        (following, "wrong password"),
    ]
    assert not any(gets_in(app, *one, f"192.0.2.{place}") for place, one in enumerate(tries))
    assert gets_in(app, f"{following[:3]} {following[3:]}")
    assert not gets_in(app, following)
    assert "right password, but wrong one-time code" in audit.changes_since(store, 0)[-1].detail
    assert not files_holding(store.home, key.replace(" ", "")) + files_holding(store.home, recovery[0])


def test_codes_cannot_be_guessed_faster_than_passwords(app, guard):
    key, _ = set_up(guard)
    guesser = Staff(app)
    answers = [guesser.sign_in("guard", code=code).status_code for code in ["abcdef", ""] * 2 + ["abcdef"]]
    assert answers == [422, 200, 422, 200, 422]
    assert guesser.sign_in("guard", code=app_code(key, 1)).status_code == 429


def test_a_recovery_code_works_once_and_lets_a_new_phone_be_set_up(app, guard):
    old_key, recovery = set_up(guard)
    assert gets_in(app, recovery[0].lower().replace("-", " "))
    assert not gets_in(app, recovery[0])
    assert "9 recovery codes left" in guard.reads("/account")
    assert "app's present code" in guard.refusal(
        "/account/code", seed="x", new_code="1", current=PASSWORD, code=recovery[1]
    )
    _, fresh = set_up(guard, code=recovery[1])
    assert [gets_in(app, code) for code in (app_code(old_key, 1), recovery[2], fresh[0])] == [
        False,
        False,
        True,
    ]


def test_a_session_alone_can_neither_set_up_replace_nor_remove_a_code(app, guard):
    page = guard.page("/account/code")
    key, seed = re.search(r'id="key">(.*?)<', page)[1], re.search(r'name="seed" value="(.*?)"', page)[1]
    assert "is wrong" in guard.refusal(
        "/account/code", seed=seed, new_code=app_code(key), current="a wrong guess"
    )
    _, recovery = set_up(guard)
    for path in "/account/code", "/account/code/remove":
        assert "authenticator app" in guard.refusal(path, seed=seed, new_code=app_code(key), current=PASSWORD)
    guard.do("/account/code/remove", current=PASSWORD, code=recovery[0])
    assert gets_in(app, "")


def test_a_site_that_requires_a_code_lets_an_account_do_nothing_else_first(store, guard):
    Commands(store.home.path).text("sign-in", "--require-code")
    assert guard.send("/lockdown/on", door="all").status_code == 401
    assert "This site requires one" in words(guard.page("/events"))
    set_up(guard)
    assert "Lockdown is on" in guard.do("/lockdown/on", door="all")


@pytest.mark.parametrize("way", ["page", "command", "API"])
def test_an_administrator_removes_a_lost_code_but_a_new_password_does_not(app, store, admin, guard, way):
    set_up(guard)
    commands, number = Commands(store.home.path), account_named(store, "guard").id
    commands.text("account", "reset", "guard", typed=PASSWORD)
    assert not gets_in(app, "")
    {
        "page": lambda: admin.do(f"/accounts/{number}/code/remove"),
        "command": lambda: commands.text("account", "reset-code", "guard"),
        "API": lambda: api_client(app, store).delete(f"/api/v1/accounts/{number}/code"),
    }[way]()
    assert gets_in(app, "")
