"""Finds a person's rows in every table that refers to people, so that a new table needs no code here."""

from typing import Any

from shared.store.database import Store

# These are large, and erasure and export deal with them by name.
_FACES = ("samples", "reviews")


def personal_tables(store: Store) -> dict[str, str]:
    """Returns each table whose rows are deleted with their person, and its column that names the person."""
    sql = (
        'SELECT name, link."from" FROM sqlite_schema, pragma_foreign_key_list(name) AS link'
        " WHERE type = 'table' AND link.\"table\" = 'people' AND on_delete = 'CASCADE' ORDER BY name"
    )
    return {table: column for table, column in store.execute(sql) if table not in _FACES}


def personal_rows(store: Store, person: int) -> dict[str, list[dict[str, Any]]]:
    """Leaves out digests and other bytes, which say nothing to a reader and could help to guess a PIN."""
    found = {
        table: [
            {name: value for name, value in row.items() if name != column and not isinstance(value, bytes)}
            for row in store.db.query(f"SELECT * FROM {table} WHERE {column} = ?", [person])
        ]
        for table, column in personal_tables(store).items()
    }
    return {table: rows for table, rows in found.items() if rows}
