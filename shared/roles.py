"""What each role of staff may do in the dashboard. A route names the one right that it needs."""

from typing import Literal, NamedTuple, get_args

Right = Literal[
    "account",  # manage one's own password and sessions
    "watch",  # see the doors, the latest events, the list of people and the rules
    "guard",  # unlock, lock down, answer calls and alarms, and review visits
    "visitors",  # issue and end visitors' passes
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
    "receptionist": RoleDefinition("Issues and ends visitors’ passes.", ("account", "visitors")),
    "auditor": RoleDefinition(
        "Reads and exports the log, the reports and the audit trail. Changes nothing.",
        ("account", "watch", "export", "reports", "history"),
    ),
    "guard": RoleDefinition(
        "Watches, unlocks, locks down, answers alarms and reviews visits.",
        ("account", "watch", "guard", "export"),
    ),
    "administrator": RoleDefinition("Does all of this, enrols people and changes the site.", get_args(Right)),
}
