"""The site's settings."""

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit_table, json_option
from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.operations.settings import change_settings
from shared.store.site.settings import SETTINGS, read_site


@click.command("set")
@click.argument("name", required=False)
@click.argument("value", required=False)
@json_option
def set_setting(name: str | None, value: str | None, as_json: bool) -> None:
    """Change one of the site's settings, or list them."""
    store, names = current_store(), list(SETTINGS)
    if name is not None:
        names = [name.lower().replace("-", "_")]
        if names[0] not in SETTINGS:
            raise Refusal(f'there is no setting "{name}" (there are: {", ".join(SETTINGS)})')
    site = (
        read_site(store) if value is None else change_settings(store, Edit({names[0]: value}), COMMAND_LINE)
    )
    emit_table(
        as_json, [{"name": one, "value": getattr(site, one), "meaning": SETTINGS[one]} for one in names]
    )
