"""Signing in through a real OpenID Connect provider."""

import secrets
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from commands import Commands
from dashboards import PASSWORD, Staff, words
from other_systems import Trickler, api_client
from provider import SECRET, iam_configuration, iam_server, iam_server_port, register, user_in  # noqa: F401
from sites import free_port

from shared.errors import Refusal
from shared.operations import provider
from shared.store.log import audit
from shared.store.staff import sessions
from shared.store.staff.accounts import account_named, all_accounts
from shared.store.staff.sign_in_settings import SignInSettings, read_sign_in_settings, write_sign_in_settings
from tests.support.loopback import LoopbackServer

# ruff: noqa: F811

pytestmark = pytest.mark.filterwarnings(
    "ignore::authlib.deprecate.AuthlibDeprecationWarning"
)  # Canaille's own


@pytest.fixture
def client(iam_server, admin):
    client = register(iam_server, "http://localhost/sign-in/provider/done")
    groups = {
        "guard_groups": "Gate, north\r\nGuards ",
        "administrator_groups": "admins",
        "history_groups": "Leads",
    }
    login = {"client_id": client.client_id, "client_secret": SECRET, "claim": "groups"}
    admin.do(
        "/accounts/sign-in", issuer=f"{iam_server.url}.well-known/openid-configuration", **login, **groups
    )
    return client


def way_back(iam_server, staff, user, **query):
    iam_server.login(user)
    sent_to = staff.client.get("/sign-in/provider", query_string=query).location
    assert parse_qs(urlsplit(sent_to).query).keys() >= {"code_challenge", "nonce", "state"}
    return requests.get(sent_to, allow_redirects=False, timeout=30).headers["Location"]


def sign_in(app, iam_server, user, **query):
    staff = Staff(app)
    answer = staff.client.get(way_back(iam_server, staff, user, **query))
    staff.token = staff._token()
    return staff, answer


def is_signed_in(staff):
    return staff.client.get("/live/pulse").status_code == 200


@pytest.mark.parametrize(
    ("groups", "rights"),
    [
        (["Guards"], ("guard", False)),
        (["Gate, north", "Leads"], ("guard", True)),
        (["Admins", "Guards"], ("administrator", False)),
    ],
)
def test_groups_give_the_role(app, store, iam_server, client, groups, rights):
    user = user_in(iam_server, client, *groups)
    staff, answer = sign_in(app, iam_server, user, next="/events?door=1")
    assert (answer.location, is_signed_in(staff)) == ("/events?door=1", True)
    assert [(one.role, one.history) for one in all_accounts(store) if one.provider_id] == [rights]


@pytest.mark.parametrize("groups", [[], ["Cooks"], ["Leads"]])
def test_there_is_no_role_by_default(app, store, iam_server, client, groups):
    staff, answer = sign_in(app, iam_server, user_in(iam_server, client, *groups))
    assert "The provider knows you, but" in words(answer.text)
    assert (is_signed_in(staff), len(all_accounts(store))) == (False, 1)
    assert audit.changes_since(store, 0)[-1].action == "sign-in failed"


def test_a_user_with_a_local_accounts_name_gets_another_account_and_no_password(
    app, store, admin, iam_server, client
):
    name = f"root{secrets.token_hex(3)}"
    Commands(store.home.path).text("account", "add", name, typed=PASSWORD)
    staff, _ = sign_in(
        app, iam_server, user_in(iam_server, client, "Guards", user_name=name, display_name=name)
    )
    assert staff.client.get("/accounts").status_code == 403
    theirs = account_named(store, f"{name}-2")
    assert Staff(app).sign_in(theirs.name, "").status_code == 422
    assert "has no password here" in admin.refusal(
        f"/accounts/{theirs.id}/password", password=PASSWORD, password_again=PASSWORD
    )
    assert "follow from their groups" in admin.refusal(f"/accounts/{theirs.id}/role", role="administrator")


def test_what_was_taken_away_here_or_at_the_provider_stays_away(app, store, admin, iam_server, client):
    user = user_in(iam_server, client, "Guards")
    staff, _ = sign_in(app, iam_server, user)
    [account] = (one.id for one in all_accounts(store) if one.provider_id)
    assert "block them instead" in admin.refusal(f"/accounts/{account}/remove")
    admin.do(f"/accounts/{account}/block", blocked="yes")
    assert not is_signed_in(staff)
    assert "blocked" in sign_in(app, iam_server, user)[1].text
    admin.do(f"/accounts/{account}/block")

    staff, _ = sign_in(app, iam_server, user)
    store.execute("UPDATE sessions SET started = started - ?", [sessions.PROVIDER_SECONDS + 1])
    assert (is_signed_in(staff), is_signed_in(admin)) == (False, True)

    staff, _ = sign_in(app, iam_server, user)
    assert is_signed_in(staff)
    Commands(store.home.path).text("sign-in", "--group", "guard", "Others")
    assert not is_signed_in(staff)
    assert not is_signed_in(sign_in(app, iam_server, user)[0])


def test_an_answer_works_once_and_only_in_the_browser_that_asked(app, iam_server, client):
    asker, other = Staff(app), Staff(app)
    answer = way_back(iam_server, asker, user_in(iam_server, client, "Guards"))
    assert "began in another browser" in other.client.get(answer).text
    assert asker.client.get(answer).status_code == 303
    assert "out of date" in asker.client.get(answer).text
    assert not is_signed_in(other)


def test_a_wrong_secret_is_named_and_the_secret_is_never_shown(app, store, admin, iam_server, client):
    api = api_client(app, store)
    shown = admin.page("/accounts/sign-in") + admin.page("/audit") + api.get("/api/v1/sign-in").text
    assert SECRET not in shown + Commands(store.home.path).text("sign-in")
    api.patch("/api/v1/sign-in", json={"client_secret": "mistyped"})
    assert "invalid_client" in sign_in(app, iam_server, user_in(iam_server, client, "Guards"))[1].text
    api.patch("/api/v1/sign-in", json={"issuer": ""})
    assert read_sign_in_settings(store) == SignInSettings()
    assert "Sign in with" not in Staff(app).page("/sign-in")


def test_the_last_local_administrator_stays_whoever_the_provider_has(app, store, iam_server, client):
    theirs, _ = sign_in(app, iam_server, user_in(iam_server, client, "Admins"))
    local = account_named(store, "administrator").id
    assert "last administrator with a password" in theirs.refusal(f"/accounts/{local}/remove")


def test_a_provider_that_hangs_is_given_up_and_passwords_still_work(app, store, admin, monkeypatch):
    monkeypatch.setattr(provider, "ANSWER_SECONDS", 0.5)
    with LoopbackServer(Trickler) as trickling:
        write_sign_in_settings(store, SignInSettings(issuer=f"http://{trickling.address}", client_id="x"))
        assert "did not answer within" in Staff(app).client.get("/sign-in/provider").text
    assert Staff(app).sign_in("administrator").status_code == 200


def test_an_issuer_that_cannot_work_is_refused_with_the_cause(store, admin, iam_server):
    causes = {
        "ftp://localhost": "must begin with https://",
        f"http://127.0.0.1:{free_port()}": "cannot be reached",
        f"{iam_server.url}elsewhere": "is no OpenID Connect issuer",
        iam_server.url: "needs a client id",
    }
    for issuer, cause in causes.items():
        assert cause in admin.refusal("/accounts/sign-in", issuer=issuer, claim="groups")
    assert read_sign_in_settings(store) == SignInSettings()


def test_plain_http_is_refused_beyond_this_machine_before_any_call(monkeypatch):
    monkeypatch.setattr(provider, "http_call", lambda *_, **__: pytest.fail("it called"))
    with pytest.raises(Refusal, match="https://"):
        provider.call_provider("GET", "http://provider.invalid/token")


def test_an_email_address_counts_as_a_group_only_once_verified(store, admin):
    write_sign_in_settings(
        store, SignInSettings(issuer="https://id", claim="email", guard_groups=("ann@example.org",))
    )
    claims = {"sub": "1", "email": "Ann@example.org"}
    with pytest.raises(Refusal, match="has a role"):
        provider.admit(store, "https://id", claims, "")
    assert (
        provider.admit(store, "https://id", claims | {"email_verified": True}, "").name == "ann@example.org"
    )
