"""Opens a site's database, making or migrating it first."""

import sqlite3
from contextlib import ExitStack
from importlib.resources import files

import tzlocal
from sqlite_utils import Database, Migrations

from shared.errors import Refusal
from shared.home import Home
from shared.store.database import Store
from shared.store.journal.file import journal_file
from shared.store.journal.triggers import install_triggers, remove_triggers
from shared.store.log import audit, chain
from shared.store.maintenance import clock, old_imports
from shared.store.names import unaccented
from shared.store.site import doors, settings

FIRST_START = "first start"

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedSite(Refusal):
    """The site's database is lost, empty or corrupt."""


def schema_migrations() -> Migrations:
    """Returns one migration for each file of schema/, in order of name. A released file is never edited."""
    migrations = Migrations("facegate")
    for file in sorted((files("shared.store") / "schema").iterdir(), key=lambda file: file.name):

        def run_script(db: Database, script: str = file.read_text("utf-8")) -> None:
            db.executescript(script)

        migrations(name=file.name.removesuffix(".sql"))(run_script)
    return migrations


def open_store(home: Home) -> Store:
    """Sets a site up in a home that never had one. A lost or emptied database is never made anew."""
    home.secret("log")  # the key must exist before the database, or it counts as lost
    file, unfinished = home.database_file, home.path / ".setting-up"
    try:
        with home.lock("migration"), ExitStack() as on_failure:
            if not (file.exists() or journal_file(home).exists() or any(home.path.glob("backups/*.zip"))):
                unfinished.touch()
                file.touch(mode=0o600)
            if not (file.exists() and (file.stat().st_size or unfinished.exists())):
                raise _damaged(home, "it is empty" if file.exists() else "it is missing")
            store = on_failure.enter_context(Store(home))
            _migrate(store, may_set_up=unfinished.exists())
            unfinished.unlink(missing_ok=True)
            clock.doubted_since(store)  # notes the time, before this process writes rows that are dated by it
            on_failure.pop_all()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in _DAMAGE:
            raise _damaged(home, str(error)) from error
        raise Refusal(f"cannot open {file}: {error}") from error
    return store


def _damaged(home: Home, cause: str) -> DamagedSite:
    return DamagedSite(
        f"cannot open {home.database_file}: {cause}. Put a backup back with `facegate restore`"
    )


def _migrate(store: Store, may_set_up: bool) -> None:
    if not (may_set_up or store.db["chains"].exists()):
        raise _damaged(store.home, "it holds no site")
    migrations = schema_migrations()
    applied = {migration.name for migration in migrations.applied(store.db)}
    known = {file.name.removesuffix(".sql") for file in (files("shared.store") / "schema").iterdir()}
    if applied - known:
        raise Refusal(f"{store.home.database_file} was written by a newer Facegate: upgrade this one")
    store.db.enable_wal()  # a backup's copy is written without one
    if applied != known:
        store.db.register_function(unaccented, deterministic=True)
        # A migration may replace a table, and dropping the old one must not delete the rows that refer to it.
        store.execute("PRAGMA foreign_keys = OFF")
        with store.write():
            remove_triggers(store)  # they name columns that a migration may drop
            migrations.apply(store.db)
            if not applied:
                _add_first_door(store)
            elif old_imports.MIGRATION not in applied:
                clock.doubted_since(store)  # or the new audit rows would vouch for a wrong clock
                old_imports.withdraw_mistaken_access(store)
        store.execute("PRAGMA foreign_keys = ON")
    install_triggers(store)


def _add_first_door(store: Store) -> None:
    """Adds one door with no lock attached, and one group that may use it at any time."""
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
