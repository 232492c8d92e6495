"""Opens a site's database, making or migrating it first."""

import sqlite3
from importlib.resources import files

import tzlocal
from sqlite_utils import Database, Migrations

from shared.errors import Refusal
from shared.home import Home
from shared.store.database import Store
from shared.store.log import audit, chain
from shared.store.names import unaccented
from shared.store.site import doors, settings

FIRST_START = "first start"


def schema_migrations() -> Migrations:
    """One per file of schema/, in order of name. A released file is never edited."""
    migrations = Migrations("facegate")
    for file in sorted((files("shared.store") / "schema").iterdir(), key=lambda file: file.name):

        def run_script(db: Database, script: str = file.read_text("utf-8")) -> None:
            db.executescript(script)

        migrations(name=file.name.removesuffix(".sql"))(run_script)
    return migrations


def open_store(home: Home) -> Store:
    home.secret("log")  # the key must exist before the database, or it counts as lost
    try:
        with home.lock("migration"):
            if not home.database_file.exists():
                home.database_file.touch(mode=0o600)
            store = Store(home)
            _migrate(store)
    except sqlite3.DatabaseError as error:
        raise Refusal(f"cannot open {home.database_file}: {error}") from error
    return store


def _migrate(store: Store) -> None:
    migrations = schema_migrations()
    applied = {migration.name for migration in migrations.applied(store.db)}
    known = {file.name.removesuffix(".sql") for file in (files("shared.store") / "schema").iterdir()}
    if applied - known:
        store.close()
        raise Refusal(f"{store.home.database_file} was written by a newer Facegate: upgrade this one")
    if applied == known:
        return
    store.db.enable_wal()
    store.db.register_function(unaccented, deterministic=True)
    # A migration may replace a table, and dropping the old one must not delete the rows that refer to it.
    store.execute("PRAGMA foreign_keys = OFF")
    with store.write():
        migrations.apply(store.db)
        if not applied:
            _furnish(store)
    store.execute("PRAGMA foreign_keys = ON")


def _furnish(store: Store) -> None:
    """One door with no lock attached, and one group that may use it at any time."""
    chain.start_chains(store)
    door = doors.write_door(store, doors.Door(name="Front door"))
    node = doors.write_node(store, doors.Node(door=door.id, name="Front door camera"))
    store.update("doors", door.id, {"lock_node": node.id})
    group = store.insert("groups", {"name": "Everyone"})
    store.insert("rules", {"group_id": group, "door": door.id})
    zone = tzlocal.get_localzone_name() or "UTC"
    settings.write_site(store, time_zone=zone, default_group=group)
    detail = f"Everyone may use {door.name} at any time; time zone: {zone}"
    audit.record(store, FIRST_START, "set up", "site", detail=detail)
