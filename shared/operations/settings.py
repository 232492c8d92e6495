"""Changes the site's settings."""

import re
from datetime import time
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import msgspec
from msgspec import inspect

from shared.access.schedules import DAY_MINUTES, parse_time
from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.store.database import Store
from shared.store.log import audit
from shared.store.site.settings import SETTINGS, Site, read_site, write_site

_SWITCHES = {"yes": "true", "on": "true", "no": "false", "off": "false"}


def setting_fields(site: Site) -> dict[str, Any]:
    return {name: getattr(site, name) for name in SETTINGS}


def change_settings(store: Store, edit: Edit, actor: str) -> Site:
    """Takes values, or text as staff type it. The settings change together or not at all."""
    typed = Edit({name: _parsed(name, value) for name, value in edit.values.items()}, edit.shown)
    with store.write():
        return change_site(store, actor, **typed.changes(setting_fields(read_site(store))))


def change_site(store: Store, actor: str, **values: Any) -> Site:
    """Facegate also uses this for the state that it keeps beside the settings."""
    with store.write():
        before = read_site(store)
        write_site(store, **{name: _parsed(name, value) for name, value in values.items()})
        after = read_site(store)
        audit.record_change(store, actor, "site", "", _in_words(before), _in_words(after))
    return after


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def _in_words(site: Site) -> dict[str, object]:
    model = f"number {site.model}" if site.model else "the shipped one"
    return msgspec.structs.asdict(site) | {"model": model, "nightly_at": f"{site.nightly_at:%H:%M}"}


def _parsed(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if name == "time_zone":
        return _time_zone(value)
    kind = next(field.type for field in msgspec.structs.fields(Site) if field.name == name)
    typed = value.strip().lower()
    if kind is time:
        return time(*divmod(parse_time(re.sub(r"(:\d\d):\d\d$", r"\1", typed)) % DAY_MINUTES, 60))
    if kind is str:
        return value.strip()
    if re.fullmatch(r"\d{1,3}([,. ]\d{3})+", typed):  # thousands, as the pages write them
        typed = re.sub(r"\D", "", typed)
    try:
        return msgspec.convert(_SWITCHES.get(typed, typed) if kind is bool else typed, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(f'"{value[:80]}" will not do for {name}: {_allowed(kind) or error}') from error


def _allowed(kind: Any) -> str:
    match inspect.type_info(kind):
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"give a whole number from {least:,} to {most:,}"
        case inspect.LiteralType(values=values):
            return f"give one of: {', '.join(map(str, values))}"
        case inspect.BoolType():
            return "give yes or no"
    return ""


def _time_zone(typed: str) -> str:
    """Takes a zone in any case, or a city that is the end of only one zone's name."""
    wanted = "_".join(re.sub(r"\s*[/\\]\s*", "/", typed).casefold().split())
    whole = [zone for zone in time_zones() if zone.casefold() == wanted]
    # "GMT+2" must not find Etc/GMT+2, which is two hours behind Greenwich.
    places = [zone for zone in time_zones() if not zone.startswith("Etc/")]
    found = whole or [zone for zone in places if zone.casefold().endswith(f"/{wanted}")]
    if len(found) == 1:
        return found[0]
    alike = found or [zone for zone in places if wanted and wanted in zone.casefold()]
    examples = " or ".join(alike[:3]) or "Europe/Berlin"
    raise Refusal(f'"{typed[:80]}" is not a time zone: name a region and a city, such as {examples}')
