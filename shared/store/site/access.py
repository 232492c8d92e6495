"""Who may use which door when: groups, schedules, holidays and rules."""

from datetime import date

import msgspec
from msgspec.structs import replace

from shared.access.schedules import Schedule
from shared.errors import NotFound, Refusal
from shared.store.database import Store, columns_of
from shared.store.log import audit
from shared.store.names import clean_name, unused_name
from shared.store.site.doors import get_door


class Group(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str


class Rule(msgspec.Struct, frozen=True):
    """Lets a group use a door. With no schedule it holds at any time, holidays too."""

    id: int
    group: Group
    door: int
    schedule: Schedule | None = None

    def __str__(self) -> str:
        return f"{self.group.name}: {self.schedule.name if self.schedule else 'any time'}"


def all_groups(store: Store) -> list[Group]:
    return store.all(Group, "SELECT * FROM groups ORDER BY name COLLATE NOCASE")


def save_group(store: Store, group: Group, actor: str) -> Group:
    with store.write():
        group = replace(group, name=unused_name(group, all_groups(store), "group"))
        if group.id:
            store.update("groups", group.id, columns_of(group, "id"))
        saved = replace(group, id=group.id or store.insert("groups", columns_of(group, "id")))
        audit.record(store, actor, "renamed" if group.id else "added", "group", saved.id)
    return saved


def remove_group(store: Store, group: int, actor: str) -> None:
    with store.write():
        store.execute("DELETE FROM groups WHERE id = ?", [group])
        audit.record(store, actor, "removed", "group", group)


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


def all_holidays(store: Store) -> dict[date, str]:
    rows = store.execute("SELECT day, name FROM holidays ORDER BY day")
    return {date.fromisoformat(day): name for day, name in rows}


def add_holiday(store: Store, day: date, name: str, actor: str) -> None:
    with store.write():
        store.execute("REPLACE INTO holidays VALUES (?, ?)", [day.isoformat(), clean_name(name)])
        audit.record(store, actor, "added", "holiday", day)


def remove_holiday(store: Store, day: date, actor: str) -> None:
    with store.write():
        if not store.execute("DELETE FROM holidays WHERE day = ?", [day.isoformat()]).rowcount:
            raise Refusal(f"{day} is not a holiday")
        audit.record(store, actor, "removed", "holiday", day)


def all_rules(store: Store) -> list[Rule]:
    return _rules(store, "1", [])


def rules_for(store: Store, person: int, door: int) -> list[Rule]:
    where = "door = ? AND group_id IN (SELECT group_id FROM memberships WHERE person = ?)"
    return _rules(store, where, [door, person])


def add_rule(store: Store, group: int, door: int, schedule: int | None, actor: str) -> None:
    with store.write():
        get_door(store, door)
        known_schedule = schedule is None or find_schedule(store, schedule)
        if not known_schedule or group not in [known.id for known in all_groups(store)]:
            raise Refusal("there is no such group or schedule")
        if _rules(store, "group_id = ? AND door = ? AND schedule IS ?", [group, door, schedule]):
            return
        rule = store.insert("rules", {"group_id": group, "door": door, "schedule": schedule})
        audit.record(store, actor, "added", "rule", rule, f"group {group}, door {door}, schedule {schedule}")


def remove_rule(store: Store, rule: int, actor: str) -> None:
    with store.write():
        if not store.execute("DELETE FROM rules WHERE id = ?", [rule]).rowcount:
            raise Refusal("there is no such rule")
        audit.record(store, actor, "removed", "rule", rule)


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
