"""The menu. Each account sees the entries that its role may open."""

from typing import NamedTuple

from dashboard.auth import may_use


class MenuItem(NamedTuple):
    label: str
    icon: str
    endpoint: str
    also: tuple[str, ...] = ()  # other blueprints whose pages belong under it

    def covers(self, blueprint: str | None) -> bool:
        return blueprint in (self.endpoint.partition(".")[0], *self.also)


MENU = {
    "Watch": [
        MenuItem("Live", "pulse", "live.page"),
        MenuItem("Events", "list", "events.search"),
        MenuItem("Review", "review", "review.queue"),
        MenuItem("People", "people", "people.search", ("enrolment", "importing", "privacy")),
    ],
    "Site": [
        MenuItem("Doors", "door", "doors.overview", ("cameras",)),
        MenuItem("Access", "calendar", "access.overview"),
        MenuItem("Models", "chart", "models.overview"),
        MenuItem("Try a photo", "image", "dry_run.form"),
    ],
    "Administration": [
        MenuItem("Accounts", "key", "accounts.overview"),
        MenuItem("Integrations", "plug", "integrations.overview"),
        MenuItem("Settings", "sliders", "settings.form"),
        MenuItem("Audit trail", "history", "audit.trail"),
    ],
}


def menu() -> dict[str, list[MenuItem]]:
    sections = {title: [one for one in entries if may_use(one.endpoint)] for title, entries in MENU.items()}
    return {title: entries for title, entries in sections.items() if entries}
