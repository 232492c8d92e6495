"""The command that replaces the site's keys, after a backup or a machine was lost."""

import click

from facegate.cli.output import COMMAND_LINE, current_store, emit, json_option
from facegate.mosquitto.folder import renew_mosquitto
from shared.exclusive import exclusively, services_stopped
from shared.operations.keys import replace_keys
from shared.settings import read_settings
from shared.store.database import Store
from shared.store.integrations.webhooks import all_webhooks, signing_secret
from shared.store.site.doors import all_doors, all_nodes
from shared.store.site.readers import all_readers
from shared.store.staff.accounts import all_accounts
from shared.store.staff.sign_in_settings import read_sign_in_settings

_ALWAYS = (
    "Change the passwords that relays, cameras, mail servers and other systems know this site by: a backup"
    " holds them.",
    "Renew badges and PINs where that matters: a backup shows card numbers, and PINs can be guessed.",
)


@click.command("replace-keys")
@click.confirmation_option(
    prompt="Remote cameras, OSDP readers and MQTT relays stop until they have their new keys. Go on?"
)
@json_option
def replace_site_keys(as_json: bool) -> None:
    """Replace every device key, broker password and certificate.

    Use it after a backup was lost or stolen. Stop Facegate first. People, badges, PINs and the log stay.
    """
    store, purpose = current_store(), "replace the keys"
    read_settings(store.home)  # a mistake in that file is named before anything changes
    cameras_run = f"this machine's cameras are running: stop Facegate, then {purpose}"
    with services_stopped(store.home, purpose), exclusively(store.home, "camera", cameras_run):
        replace_keys(store, COMMAND_LINE)
        steps = _steps_left(store, has_mosquitto=renew_mosquitto(store))
    lines = ["The keys are replaced, and everyone is signed out. What is left to do:"]
    emit(as_json, {"replaced": True, "steps": steps}, "\n".join(lines + [f"- {step}" for step in steps]))


def _steps_left(store: Store, has_mosquitto: bool) -> list[str]:
    settings, steps = read_settings(store.home), []
    if has_mosquitto:
        steps.append(
            "Restart Mosquitto, and give its other users their new passwords: see `facegate logins`."
        )
    elif not settings.broker.embedded:
        steps.append("Give your broker the new `facegate logins`, and change this machine's password on it.")
    steps += [
        f'Join the camera "{node.name}" again, with the file from `facegate join-file {node.id}`.'
        for node in all_nodes(store)
        if node.remote
    ]
    steps += [
        f'Put the reader "{reader.name}" in install mode, and key it with `facegate reader key`.'
        for reader in all_readers(store)
        if reader.key
    ]
    steps += [
        f'Have the panel at "{door.name}" give a new key to its secure channel.'
        for door in all_doors(store)
        if door.wiring.lock == "osdp-panel" and not door.wiring.plain
    ]
    steps += [
        f'Give the receiver of the webhook "{hook.name}" its new secret: {signing_secret(store.home, hook)}'
        for hook in all_webhooks(store)
        if not hook.service
    ]
    steps += [
        f"Have {account.name} choose a new password{' and a new one-time code' if account.code_seed else ''}."
        for account in all_accounts(store)
        if not account.provider_id
    ]
    if (sign_in := read_sign_in_settings(store)).client_secret:
        steps.append(f"Get a new client secret from {sign_in.provider}, and set it with `facegate sign-in`.")
    if settings.dashboard.private_key.startswith(str(store.home.path)):
        steps.append(
            f"Get a new certificate for the dashboard: a backup holds {settings.dashboard.private_key}."
        )
    return [*steps, *_ALWAYS, "Make a new backup: on a new machine, an older one brings the old keys back."]
