"""Adds, renames and removes groups, and the rules that let them use doors."""

from collections.abc import Collection

from shared.access.rules import Group, Rule
from shared.counting import counted
from shared.errors import NotFound, Refusal
from shared.operations.edits import Edit
from shared.store.database import Store
from shared.store.log import audit
from shared.store.names import unused_name
from shared.store.site import access
from shared.store.site.doors import door_names, get_door
from shared.store.site.settings import read_site


def add_group(store: Store, name: str, actor: str) -> Group:
    with store.write():
        name = unused_name(Group(name=name), access.all_groups(store), "group")
        added = Group(id=store.insert("groups", {"name": name}), name=name)
        audit.record(store, actor, "added", "group", added.id, name=name)
    return added


def rename_group(store: Store, group: int, edit: Edit, actor: str) -> Group:
    with store.write():
        before = {"name": access.get_group(store, group).name}
        wanted = Group(id=group, name=(before | edit.changes(before))["name"])
        name = unused_name(wanted, access.all_groups(store), "group")
        store.update("groups", group, {"name": name})
        audit.record_change(store, actor, "group", group, before, {"name": name}, name)
    return Group(id=group, name=name)


def lost_with_group(store: Store, group: int) -> list[str]:
    """Lists in words what removing the group takes with it."""
    members, doors = access.count_members(store, group), door_names(store)
    lost = [counted(members, "membership")] if members else []
    rules = (rule for rule in access.all_rules(store) if rule.group.id == group)
    lost += [f'the rule "{rule}" at {doors[rule.door]}' for rule in rules]
    if read_site(store).default_group == group:
        lost.append("its place as the group that new people join")
    return lost


def remove_group(store: Store, group: int, actor: str) -> list[str]:
    """Returns what went with it. Its people stay."""
    with store.write():
        name, lost = access.get_group(store, group).name, lost_with_group(store, group)
        store.delete("groups", group)
        audit.record(store, actor, "removed", "group", group, "; ".join(lost), name=name)
    return lost


def add_rule(
    store: Store, group: int, doors: Collection[int], schedule: int | None, actor: str
) -> list[Rule]:
    """Lets the group use each of the doors, or refuses them all. It returns one rule for each door."""
    if not doors:
        raise Refusal("choose at least one door")
    with store.write():
        who = access.get_group(store, group)
        when = None if schedule is None else access.get_schedule(store, schedule)
        rules = {one.door: one for one in access.all_rules(store) if (one.group, one.schedule) == (who, when)}
        for door in doors:
            if get_door(store, door).id not in rules:
                number = store.insert("rules", {"group_id": group, "door": door, "schedule": schedule})
                rules[door] = Rule(number, who, door, when)
                _record(store, actor, "added", rules[door])
    return [rules[door] for door in dict.fromkeys(doors)]


def remove_rule(store: Store, rule: int, actor: str) -> Rule:
    with store.write():
        found = next((one for one in access.all_rules(store) if one.id == rule), None)
        if found is None:
            raise NotFound("there is no such rule")
        store.delete("rules", rule)
        _record(store, actor, "removed", found)
    return found


def _record(store: Store, actor: str, action: str, rule: Rule) -> None:
    name = f"{rule.group.name} at {get_door(store, rule.door).name}"
    detail = f"during {rule.schedule.name}" if rule.schedule else "at any time"
    audit.record(store, actor, action, "rule", rule.id, detail, name=name)
