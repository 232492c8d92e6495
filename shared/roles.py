"""What each role of staff may do in the dashboard. A route names the one right that it needs."""

from typing import Literal, NamedTuple, get_args

Right = Literal[
    "account",  # manage one's own password and sessions
    "watch",  # see the doors, the latest events, the list of people and the rules
    "guard",  # unlock, lock down, answer calls and alarms, and review visits
    "visitors",  # issue and end visitors' passes
    "roll call",  # see who came in today, and tick them off
    "export",  # download the log
    "reports",  # read the reports and the audit trail
    "history",  # look up where one person has been
    "administrator",  # change people, doors, rules, accounts and settings
]
Role = Literal["read-only", "receptionist", "auditor", "guard", "administrator"]


class RoleDefinition(NamedTuple):
    summary: str
    rights: tuple[Right, ...]


ROLES: dict[Role, RoleDefinition] = {
    "read-only": RoleDefinition(
        "Sees the doors, the latest events, people and rules. Good for a wall screen.", ("account", "watch")
    ),
    "receptionist": RoleDefinition(
        "Issues and ends visitors’ passes. Takes the roll call in an emergency.",
        ("account", "visitors", "roll call"),
    ),
    "auditor": RoleDefinition(
        "Reads and exports the log, the reports and the audit trail. Changes nothing.",
        ("account", "watch", "export", "reports", "history"),
    ),
    "guard": RoleDefinition(
        "Watches, unlocks, locks down, answers alarms and reviews visits.",
        ("account", "watch", "guard", "roll call", "export"),
    ),
    "administrator": RoleDefinition("Does all of this, enrols people and changes the site.", get_args(Right)),
}
