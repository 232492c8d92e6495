"""Keeps a restored backup from bringing back keys, passwords and access that were taken away since."""

from msgspec.structs import replace

from shared.store.database import Store
from shared.store.integrations.home_assistant import read_home_assistant, save_home_assistant
from shared.store.log import audit
from shared.store.maintenance.erasure import marked_person
from shared.store.people import people
from shared.store.people.credentials import credentials_of
from shared.store.site.doors import delete_node, find_node


def revoke_again(restored: Store, present: Store, since: float, actor: str) -> None:
    """`since` is when the backup was made. A backup of another site is left as it is."""
    if restored.home.secret("site name") != present.home.secret("site name"):
        return
    changed = present.execute("SELECT DISTINCT subject, subject_id FROM audit WHERE at >= ?", [since])
    with restored.write():
        for subject, number in changed.fetchall():
            if subject == "node":
                _revoke_node(restored, present, number, actor)
            elif subject in ("token", "screen", "account"):
                _carry_login(restored, present, subject, number, actor)
            elif subject == "person":
                _carry_person(restored, present, number, actor)
        restored.execute("DELETE FROM sessions")
        links, allowed = read_home_assistant(restored), read_home_assistant(present).unlock_doors
        if (kept := tuple(door for door in links.unlock_doors if door in allowed)) != links.unlock_doors:
            save_home_assistant(restored, replace(links, unlock_doors=kept), actor)


def _revoke_node(restored: Store, present: Store, node: str, actor: str) -> None:
    # A local camera's key never left this machine, and its removal may be what the restore is to undo.
    found = find_node(restored, node)
    if found and found.remote and not find_node(present, node):
        delete_node(restored, node)
        audit.record(restored, actor, "removed", "node", node, name=found.name)


def _carry_login(restored: Store, present: Store, subject: audit.Subject, number: str, actor: str) -> None:
    rows = list(present.db.query(f"SELECT * FROM {subject}s WHERE id = ?", [number]))
    if not rows:
        if restored.execute(f"DELETE FROM {subject}s WHERE id = ?", [number]).rowcount:
            audit.record(restored, actor, "revoked", subject, number)
    elif subject == "account":
        restored.execute("UPDATE accounts SET password = :password, role = :role WHERE name = :name", rows[0])


def _carry_person(restored: Store, present: Store, number: str, actor: str) -> None:
    mark = present.value("SELECT mark FROM people WHERE id = ?", [number])
    if then := people.find_person(restored, marked_person(restored, mark or "")):
        now = people.get_person(present, int(number))
        # A code that was replaced may be in the wrong hands. The new one may clash here, so neither stays.
        in_use = [one.digest for one in credentials_of(present, now.id) if one.state == "active"]
        for old in credentials_of(restored, then.id):
            if old.digest not in in_use:
                restored.delete("credentials", old.id)
        people.write_person(restored, replace(then, suspended=then.suspended or now.suspended))
