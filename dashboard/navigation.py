"""The menu. Each account sees the entries that its role may open."""

from typing import NamedTuple

from dashboard.auth import may_use
from dashboard.context import current_account, current_store
from dashboard.history import may_see_roll_call
from shared.store.people.passes import passes_are_used
from shared.store.site.doors import all_doors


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
        MenuItem("People", "people", "people.search", ("enrolment", "importing", "privacy", "badges")),
        MenuItem("Visitors", "person", "visitors.overview"),
        MenuItem("Roll call", "check", "roll_call.page"),
    ],
    "Site": [
        MenuItem("Doors", "door", "doors.overview", ("cameras",)),
        MenuItem("Access", "calendar", "access.overview"),
        MenuItem("Models", "chart", "models.overview"),
        MenuItem("Try a photo", "image", "dry_run.form"),
    ],
    "Administration": [
        MenuItem("Accounts", "key", "accounts.overview", ("sign_in_settings",)),
        MenuItem("Integrations", "plug", "integrations.overview"),
        MenuItem("Settings", "sliders", "settings.form"),
        MenuItem("Reports", "download", "reports.show"),
        MenuItem("Audit trail", "history", "audit.trail"),
    ],
}


def menu() -> dict[str, list[MenuItem]]:
    sections = {title: list(filter(_is_offered, entries)) for title, entries in MENU.items()}
    return {title: entries for title, entries in sections.items() if entries}


def start_page() -> str:
    """Returns the endpoint of the first entry of the account's menu."""
    return next((entries[0].endpoint for entries in menu().values()), "accounts.own")


def _is_offered(entry: MenuItem) -> bool:
    if entry.endpoint == "visitors.overview" and current_account().may("administrator"):
        return passes_are_used(current_store())  # until then, the list of people has a link to it
    if entry.endpoint == "roll_call.page":
        return may_see_roll_call() and _is_workplace()
    # Everyone may open "/", but it sends those who may not watch on to their start page.
    return current_account().may("watch") if entry.endpoint == "live.page" else may_use(entry.endpoint)


def _is_workplace() -> bool:
    store = current_store()
    return passes_are_used(store) or any(
        door.evacuation or door.wiring.fire_contact for door in all_doors(store)
    )
