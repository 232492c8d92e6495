import pytest
from enrolled import change, holders
from msgspec.structs import replace
from restoring import restore

from shared.errors import Refusal
from shared.home import Home
from shared.operations.accounts import add_account, set_password
from shared.operations.backups import make_backup
from shared.operations.cameras import revoke_node, save_node
from shared.operations.people import add_person
from shared.operations.screens import add_screen, revoke_screen
from shared.operations.tokens import add_token, revoke_token
from shared.store.integrations import screens, tokens
from shared.store.opening import open_store
from shared.store.people import people
from shared.store.site import doors
from shared.store.staff import accounts


def test_what_was_taken_away_since_the_backup_stays_away_and_the_rest_comes_back(tmp_path):
    home, file = Home(tmp_path / "home"), tmp_path / "site.zip"
    with open_store(home) as store:
        stolen, kept = (save_node(store, doors.Node(door=1, name=name, remote=True), "t") for name in "ab")
        leaked, secret = add_token(store, "leaked", list(tokens.SCOPES), "t")
        screen, _ = add_screen(store, 1, "tablet", "t")
        admin, guard = (
            add_account(store, name, "administrator", "the old password", "t") for name in ("ada", "gil")
        )
        anne = add_person(store, people.Person(name="A", consent="x"), None, "t", badge="7001", pin="402817")
        make_backup(store, file, "t")

        for node in (stolen.id, doors.all_nodes(store)[0].id):
            revoke_node(store, node, "t")
        revoke_token(store, leaked.id, "t")
        revoke_screen(store, screen.id, "t")
        accounts.remove_account(store, guard.id, "t")
        set_password(store, admin.id, "the new password", "t")
        change(store, anne, name="Slip", suspended=True, badge="7002")

    restore(home, file)
    with open_store(home) as store:
        assert [node.name for node in doors.all_nodes(store)] == [kept.name]
        assert (tokens.token_for(store, secret), screens.all_screens(store)) == (None, [])
        assert accounts.all_accounts(store) == [
            accounts.check_password(store, "ada", "the new password", "here")
        ]
        with pytest.raises(Refusal):
            accounts.check_password(store, "ada", "the old password", "here")
        assert people.get_person(store, anne.id) == replace(anne, suspended=True)
        assert holders(store, "badge", "7001") == []
