"""The menu. Each account sees the entries that its role may open."""

from typing import NamedTuple

from dashboard.auth import may_use


class Entry(NamedTuple):
    label: str
    icon: str
    endpoint: str
    also: tuple[str, ...] = ()  # other blueprints whose pages belong under it

    def covers(self, blueprint: str | None) -> bool:
        return blueprint in (self.endpoint.partition(".")[0], *self.also)


MENU = {
    "Watch": [
        Entry("Live", "pulse", "live.page"),
        Entry("Events", "list", "events.search"),
        Entry("Review", "review", "review.queue"),
        Entry("People", "people", "people.search", ("enrolment", "importing", "privacy")),
    ],
    "Site": [
        Entry("Doors", "door", "doors.overview", ("cameras",)),
        Entry("Access", "calendar", "access.overview"),
        Entry("Models", "chart", "models.overview"),
        Entry("Try a photo", "image", "rehearsal.form"),
    ],
    "Administration": [
        Entry("Accounts", "key", "accounts.overview"),
        Entry("Integrations", "plug", "integrations.overview"),
        Entry("Settings", "sliders", "settings.form"),
        Entry("Audit trail", "history", "audit.trail"),
    ],
}


def menu() -> dict[str, list[Entry]]:
    sections = {title: [one for one in entries if may_use(one.endpoint)] for title, entries in MENU.items()}
    return {title: entries for title, entries in sections.items() if entries}
