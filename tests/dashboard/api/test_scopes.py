import pytest
from other_systems import api_client, app_for, files_holding

from shared.operations.accounts import add_account
from shared.operations.signing_in import start_session
from shared.operations.tokens import add_token, revoke_token
from shared.store.integrations import tokens
from shared.store.log import audit
from shared.store.site.lockdown import locked_down

OPEN_TO_ANYONE = {"GET /healthz", "GET /api/v1/openapi.json"}
NEEDS = {
    "GET /api/v1/groups": "people:read",
    "GET /api/v1/people": "people:read",
    "GET /api/v1/people/<int:person>": "people:read",
    "POST /api/v1/people": "people:write",
    "POST /api/v1/imports": "people:write",
    "GET /api/v1/imports/mapping": "people:read",
    "PATCH /api/v1/imports/mapping": "people:write",
    "PUT /api/v1/people/<int:person>/card-reading": "people:write",
    "GET /api/v1/people/<int:person>/card-reading": "people:write",
    "POST /api/v1/people/<int:person>/card-reading/confirm": "people:write",
    "GET /api/v1/passes": "passes:read",
    "GET /api/v1/passes/doors": "passes:read",
    "POST /api/v1/passes": "passes:write",
    "POST /api/v1/passes/<int:visitor>/end": "passes:write",
    "PATCH /api/v1/passes/<int:visitor>/card": "passes:write",
    "PUT /api/v1/passes/doors": "access:write",
    "PATCH /api/v1/people": "people:write",
    "PUT /api/v1/people/<int:person>/groups/<int:group>": "people:write",
    "DELETE /api/v1/people/<int:person>/groups/<int:group>": "people:write",
    "GET /api/v1/people/<int:person>/credentials": "people:read",
    "POST /api/v1/people/<int:person>/credentials": "people:write",
    "PATCH /api/v1/people/<int:person>/credentials/<int:credential>": "people:write",
    "PATCH /api/v1/people/<int:person>": "people:write",
    "DELETE /api/v1/people/<int:person>": "people:write",
    "DELETE /api/v1/people/<int:person>/face": "people:write",
    "POST /api/v1/people/<int:person>/photos": "people:write",
    "DELETE /api/v1/people/<int:person>/photos/<int:photo>": "people:write",
    "GET /api/v1/people/<int:person>/photos/<int:photo>": "pictures:read",
    "GET /api/v1/events/<int:event>/picture": "pictures:read",
    "GET /api/v1/events": "events:read",
    "GET /api/v1/events/feed": "events:read",
    "GET /api/v1/events/<int:event>": "events:read",
    "GET /api/v1/alarms": "events:read",
    "POST /api/v1/alarms/<int:event>/acknowledge": "alarms:write",
    "GET /api/v1/schedules": "access:read",
    "POST /api/v1/schedules": "access:write",
    "PATCH /api/v1/schedules/<int:schedule>": "access:write",
    "DELETE /api/v1/schedules/<int:schedule>": "access:write",
    "GET /api/v1/rules": "access:read",
    "GET /api/v1/holidays": "access:read",
    "GET /api/v1/holidays/days": "access:read",
    "POST /api/v1/groups": "access:write",
    "PATCH /api/v1/groups/<int:group>": "access:write",
    "DELETE /api/v1/groups/<int:group>": "access:write",
    "POST /api/v1/rules": "access:write",
    "DELETE /api/v1/rules/<int:rule>": "access:write",
    "POST /api/v1/holidays": "access:write",
    "POST /api/v1/holidays/calendars": "access:write",
    "DELETE /api/v1/holidays/<int:holiday>": "access:write",
    "DELETE /api/v1/holidays/days": "access:write",
    "GET /api/v1/doors/<int:door>/setup": "site:read",
    "GET /api/v1/doors/<int:door>/wiring": "site:read",
    "GET /api/v1/screens": "site:read",
    "PATCH /api/v1/screens/<int:screen>": "site:write",
    "GET /api/v1/cameras": "site:read",
    "GET /api/v1/settings": "site:read",
    "POST /api/v1/doors": "site:write",
    "PATCH /api/v1/doors/<int:door>": "site:write",
    "DELETE /api/v1/doors/<int:door>": "site:write",
    "PATCH /api/v1/doors/<int:door>/wiring": "site:write",
    "POST /api/v1/doors/<int:door>/cameras": "site:write",
    "PATCH /api/v1/cameras/<camera>": "site:write",
    "DELETE /api/v1/cameras/<camera>": "site:write",
    "POST /api/v1/cameras/<camera>/join-file": "site:write",
    "POST /api/v1/cameras/<camera>/accept-view": "site:write",
    "GET /api/v1/readers": "site:read",
    "POST /api/v1/doors/<int:door>/readers": "site:write",
    "PATCH /api/v1/readers/<int:reader>": "site:write",
    "POST /api/v1/readers/<int:reader>/key": "site:write",
    "DELETE /api/v1/readers/<int:reader>": "site:write",
    "GET /api/v1/stale-doors": "doors:read",
    "PATCH /api/v1/settings": "site:write",
    "GET /api/v1/reports": "reports:read",
    "GET /api/v1/reports/csv": "reports:read",
    "GET /api/v1/doors": "doors:read",
    "GET /api/v1/doors/<int:door>": "doors:read",
    "POST /api/v1/doors/<int:door>/unlock": "doors:unlock",
    "PUT /api/v1/doors/<int:door>/lockdown": "doors:lockdown",
    "DELETE /api/v1/doors/<int:door>/lockdown": "doors:lockdown",
    "POST /api/v1/doors/<int:door>/test": "site:write",
    "POST /api/v1/doors/<int:door>/present": "doors:present",
    "DELETE /api/v1/doors/<int:door>/guesses": "doors:unlock",
    "POST /api/v1/events/<int:event>/answer": "doors:unlock",
    "PUT /api/v1/doors/<int:door>/hold": "doors:unlock",
    "DELETE /api/v1/doors/<int:door>/hold": "doors:unlock",
    "PUT /api/v1/evacuation": "doors:evacuate",
    "DELETE /api/v1/evacuation": "doors:evacuate",
    "PUT /api/v1/lockdown": "doors:lockdown",
    "DELETE /api/v1/lockdown": "doors:lockdown",
    "GET /api/v1/roll-call": "roll-call:read",
    "PUT /api/v1/roll-call/ticks/<int:person>": "roll-call:write",
    "DELETE /api/v1/roll-call/ticks/<int:person>": "roll-call:write",
    "DELETE /api/v1/roll-call/ticks": "roll-call:write",
    "GET /api/v1/training": "training:read",
    "POST /api/v1/training": "training:write",
    "GET /api/v1/accounts": "accounts:read",
    "POST /api/v1/accounts": "accounts:write",
    "PATCH /api/v1/accounts/<int:account>": "accounts:write",
    "PUT /api/v1/accounts/<int:account>/password": "accounts:write",
    "DELETE /api/v1/accounts/<int:account>": "accounts:write",
    "DELETE /api/v1/accounts/<int:account>/code": "accounts:write",
    "GET /api/v1/sign-in": "accounts:read",
    "PATCH /api/v1/sign-in": "accounts:write",
    "GET /api/v1/sessions": "accounts:read",
    "DELETE /api/v1/sessions/<int:session>": "accounts:write",
    "GET /api/v1/alerts": "alerts:write",
    "POST /api/v1/alerts": "alerts:write",
    "POST /api/v1/alerts/<channel>/test": "alerts:write",
    "DELETE /api/v1/alerts/<channel>": "alerts:write",
    "GET /metrics": "metrics:read",
}


class AgreeableDesk:
    def ask(self, question, expected):
        return expected()


@pytest.fixture
def app(store):
    return app_for(store.home, recognizer_client=AgreeableDesk())


def status(client, route):
    method, rule = route.split()
    path = "/".join("99" if part.startswith("<") else part for part in rule.split("/"))
    # Each route is called from an address of its own, so that no rate limit answers in its place.
    return client.open(path, method=method, environ_overrides={"REMOTE_ADDR": route}).status_code


def test_the_table_has_every_route(app):
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint.startswith("api.")]
    routes = {f"{method} {rule}" for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}}
    assert routes == NEEDS.keys() | OPEN_TO_ANYONE
    assert {*NEEDS.values(), "history:read"} == tokens.SCOPES.keys()  # that one widens other scopes


def test_each_scope_opens_its_own_routes_and_no_others(app, store):
    for scope in set(NEEDS.values()):
        with_it, with_all_others = (
            api_client(app, store, one) for one in ([scope], tokens.SCOPES.keys() - {scope})
        )
        for route in (route for route, needed in NEEDS.items() if needed == scope):
            assert status(with_all_others, route) == 403, route
            assert status(with_it, route) not in (401, 403, 500), route


def test_nothing_but_a_live_token_counts(app, store):
    revoked, nobody, guessing, signed_in = api_client(app, store), *(app.test_client() for _ in range(3))
    assert revoked.get("/api/v1/doors").status_code == 200
    revoke_token(store, tokens.all_tokens(store)[0].id, "test")
    guessing.environ_base["HTTP_AUTHORIZATION"] = "Bearer fg_é="
    account = add_account(store, "admin", "administrator", "a long password", "test")
    with signed_in.session_transaction() as session:
        session["token"] = start_session(store, account, "")
    before = audit.revision(store)
    for client in revoked, nobody, guessing, signed_in:
        assert {status(client, route) for route in NEEDS} == {401}
    assert (audit.revision(store), locked_down(store.home)) == (before, frozenset())


def test_a_token_is_stored_only_as_a_digest(store):
    token, secret = add_token(store, "Directory", ["people:read"], "test")
    assert tokens.token_for(store, secret) == token
    assert files_holding(store.home, secret) == []
