"""No table is forgotten by restore, erasure or export."""

from shared.store.journal.triggers import tracked_tables
from shared.store.tables import EMPTIED, RESTORED, TRACKED

# The log keeps a person's number for good, and erasure clears the others by name.
NOT_DELETED_WITH_THE_PERSON = {"events", "reviews", "captures", "model_people", "journal", "barred_names"}


def tables_of(store):
    return store.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE '%sqlite%'")


def test_each_table_says_what_a_restore_does_with_it(store):
    assert sorted([*TRACKED, *EMPTIED, *RESTORED]) == sorted(tables_of(store))


def test_a_tracked_table_has_the_columns_that_its_line_names(store):
    for table in tracked_tables(store):
        how = table.tracking
        assert {*how.key, *how.restored, *how.only, *how.stricter} <= table.types.keys(), table.name


def test_a_tracked_table_comes_after_those_that_it_refers_to(store):
    for place, table in enumerate(TRACKED):
        parents = store.column('SELECT "table" FROM pragma_foreign_key_list(?)', [table])
        assert not set(parents) & set(list(TRACKED)[place + 1 :]), table


def test_a_tracked_id_is_never_given_out_twice(store):
    for table in tracked_tables(store):
        if table.tracking.key == ("id",) and table.types["id"] == "INTEGER":
            assert "AUTOINCREMENT" in store.db[table.name].schema, table.name


def test_a_row_about_a_person_goes_when_they_are_erased(store):
    for table in set(tables_of(store)) - NOT_DELETED_WITH_THE_PERSON:
        sql = 'SELECT "from", on_delete FROM pragma_foreign_key_list(?) WHERE "table" = \'people\''
        links = dict(store.execute(sql, [table]))
        assert set(links.values()) <= {"CASCADE", "SET NULL"}, table
        assert "person" not in store.db[table].columns_dict or links.get("person") == "CASCADE", table
