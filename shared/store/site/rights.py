"""Finds the people whom a rule or a pass lets use a door."""

from shared.store.database import Store

_HOLDERS = (
    "SELECT person FROM rules JOIN memberships USING (group_id) WHERE door = coalesce(:door, door)"
    " UNION ALL SELECT person FROM pass_doors WHERE door = coalesce(:door, door)"
)
_FEW = 200


def people_with_rights(store: Store, door: int | None, limit: int, skipped: int) -> list[int]:
    """Returns them in order of name. With no door given, a right at any door counts."""
    # A few holders are quicker to sort than to find among all names.
    holders = store.column(f"SELECT DISTINCT person FROM ({_HOLDERS}) LIMIT {_FEW}", {"door": door})
    if len(holders) < _FEW:
        among = "people WHERE id IN (SELECT value FROM json_each(:holders))"
    else:
        holds = f"EXISTS (SELECT 1 FROM ({_HOLDERS}) WHERE person = people.id)"
        among = f"people INDEXED BY people_by_name WHERE {holds}"
    return store.column(
        f"SELECT id FROM {among} ORDER BY folded_name, id LIMIT :limit OFFSET :skipped",
        {"door": door, "holders": str(holders), "limit": limit, "skipped": skipped},
    )
