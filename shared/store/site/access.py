"""Who may use which door when: groups, schedules and rules."""

from msgspec.structs import replace

from shared.access.rules import Group, Rule
from shared.access.schedules import Schedule
from shared.errors import NotFound
from shared.store.database import Store, columns_of


def all_groups(store: Store) -> list[Group]:
    return store.all(Group, "SELECT * FROM groups ORDER BY name COLLATE NOCASE")


def get_group(store: Store, group: int) -> Group:
    if found := store.first(Group, "SELECT * FROM groups WHERE id = ?", [group]):
        return found
    raise NotFound("there is no such group")


def count_members(store: Store, group: int) -> int:
    return int(store.value("SELECT count(*) FROM memberships WHERE group_id = ?", [group]))


def all_schedules(store: Store) -> list[Schedule]:
    return store.all(Schedule, "SELECT * FROM schedules ORDER BY name COLLATE NOCASE")


def find_schedule(store: Store, schedule: int | None) -> Schedule | None:
    return store.first(Schedule, "SELECT * FROM schedules WHERE id = ?", [schedule])


def get_schedule(store: Store, schedule: int) -> Schedule:
    if found := find_schedule(store, schedule):
        return found
    raise NotFound("there is no such schedule")


def write_schedule(store: Store, schedule: Schedule) -> Schedule:
    if schedule.id:
        store.update("schedules", schedule.id, columns_of(schedule, "id"))
    return replace(schedule, id=schedule.id or store.insert("schedules", columns_of(schedule, "id")))


def doors_using_schedule(store: Store, schedule: int) -> list[str]:
    return store.column(
        "SELECT name FROM doors WHERE unlocked_during = ?1 OR id IN"
        " (SELECT door FROM rules WHERE schedule = ?1)",
        [schedule],
    )


def all_rules(store: Store) -> list[Rule]:
    return _rules(store, "1", [])


def rules_for(store: Store, person: int, door: int) -> list[Rule]:
    where = "door = ? AND group_id IN (SELECT group_id FROM memberships WHERE person = ?)"
    rules = _rules(store, where, [door, person])
    if store.value("SELECT 1 FROM pass_doors WHERE person = ? AND door = ?", [person, door]):
        rules.append(pass_rule(door))
    return rules


def pass_rule(door: int) -> Rule:
    """A visitor's pass acts as a rule for the group 0."""
    return Rule(0, Group(name="Visitor’s pass"), door)


def _rules(store: Store, where: str, parameters: list[int | None]) -> list[Rule]:
    rows = store.execute(
        "SELECT rules.id, group_id, name, door, schedule FROM rules JOIN groups ON groups.id = group_id"
        f" WHERE {where} ORDER BY rules.id",
        parameters,
    ).fetchall()
    return [
        Rule(rule, Group(id=group, name=name), door, find_schedule(store, schedule))
        for rule, group, name, door, schedule in rows
    ]
