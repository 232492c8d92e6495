"""Changes how staff sign in, and gives the users of an OpenID Connect provider their accounts and roles."""

import itertools
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import asdict, replace

from shared.errors import Refusal
from shared.http_client import HttpAnswer, HttpFailure, failure_in_words, http_call
from shared.operations.accounts import account_fields
from shared.operations.edits import Edit
from shared.operations.signing_in import record_failure
from shared.roles import ROLES
from shared.settings import is_loopback
from shared.store.database import Store, checked
from shared.store.log import audit
from shared.store.names import folded
from shared.store.staff import accounts, sessions
from shared.store.staff.accounts import Account
from shared.store.staff.sign_in_settings import SignInSettings, read_sign_in_settings, write_sign_in_settings

DISCOVERY = "/.well-known/openid-configuration"
ANSWER_SECONDS = 8
LARGEST_ANSWER = 1_000_000
PROVIDER = "sign-in provider"  # who the audit trail says did it


class _Discovery(msgspec.Struct):
    issuer: str


def call_provider(
    method: str, url: str, body: bytes = b"", headers: Mapping[str, str] | None = None
) -> HttpAnswer:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    is_local = parts.scheme == "http" and is_loopback(parts.hostname or "")
    if not parts.hostname or not (parts.scheme == "https" or is_local):
        raise Refusal("the provider's addresses must begin with https://")
    try:
        return http_call(
            method,
            url,
            seconds=ANSWER_SECONDS,
            body=body,
            headers=headers,
            most_bytes=LARGEST_ANSWER,
            use_proxy=True,
        )
    except HttpFailure as failure:
        raise Refusal(f"the provider {parts.hostname} {failure_in_words(failure, ANSWER_SECONDS)}") from None


def sign_in_fields(settings: SignInSettings) -> dict[str, Any]:
    """Returns the fields that staff edit. The secret is never shown."""
    return {name: value for name, value in asdict(settings).items() if name != "client_secret"}


def change_sign_in(store: Store, edit: Edit, actor: str) -> SignInSettings:
    """An empty issuer forgets the provider. Any change to the provider signs its users out."""
    # A new provider is asked first, so that no door waits for the write lock meanwhile.
    typed = edit.changes(sign_in_fields(known := read_sign_in_settings(store))).get("issuer")
    issuer = _discovered_issuer(typed) if typed and typed != known.issuer else typed
    with store.write():
        before = read_sign_in_settings(store)
        changes = edit.changes(sign_in_fields(before)) | ({"issuer": issuer} if issuer else {})
        after = _checked(store, checked(replace(before, **changes)), before, "client_secret" in changes)
        write_sign_in_settings(store, after)
        if replace(after, require_code=before.require_code) != before:
            for account in accounts.all_accounts(store):
                if account.provider_id:
                    sessions.delete_sessions(store, account.id)
        old, new = (
            {**asdict(one), "client_secret": audit.Private(one.client_secret)} for one in (before, after)
        )
        audit.record_change(store, actor, "integration", "sign-in", old, new, "Sign-in")
    return after


def _checked(
    store: Store, after: SignInSettings, before: SignInSettings, has_new_secret: bool
) -> SignInSettings:
    if not after.issuer:
        if not before.issuer and replace(after, require_code=False) != SignInSettings():
            raise Refusal("give the provider's issuer too")
        return SignInSettings(require_code=after.require_code)
    if not (after.client_id and after.claim):
        raise Refusal("a provider needs a client id, and the name of the claim that holds the groups")
    if not accounts.has_administrator(store):
        raise Refusal("add a local administrator first, who can sign in while the provider is down")
    # A stored secret must not be sent to another provider.
    return after if has_new_secret or after.issuer == before.issuer else replace(after, client_secret="")


def _discovered_issuer(typed: str) -> str:
    """Returns the issuer as the provider spells it. People also paste the address of its description."""
    base = typed.strip().removesuffix(DISCOVERY).rstrip("/")
    answer = call_provider("GET", base + DISCOVERY)
    try:
        issuer = msgspec.json.decode(answer.body, type=_Discovery).issuer
    except msgspec.DecodeError:
        raise Refusal(f"{base} is no OpenID Connect issuer: {DISCOVERY} answered {answer.status}") from None
    if issuer.rstrip("/") != base:
        raise Refusal(
            f"that provider calls itself {issuer[:200]}: use that, with your own tenant or realm in it"
        )
    return issuer


def admit(store: Store, issuer: str, claims: Mapping[str, Any], address: str) -> Account:
    """Takes the verified claims of a sign-in, and returns the user's account with its present role.

    The account is found by the provider's own id and never by its name, so nobody can take over another's.
    """
    provider_id = f"{issuer} {claims['sub']}"
    with store.write():
        settings, known = read_sign_in_settings(store), accounts.provider_account(store, provider_id)
        groups = _groups_in(claims, settings.claim) if settings.issuer == issuer else set()
        roles = [role for role in ROLES if groups & set(map(folded, settings.groups_for(role)))]
        if roles and not (known and known.blocked):
            history = bool(groups & set(map(folded, settings.history_groups)))
            return _save(store, known, provider_id, claims, {"role": roles[-1], "history": history})
        if known:
            sessions.delete_sessions(store, known.id)
    if known and known.blocked:
        cause = "the account is blocked"
    elif settings.claim not in claims:
        cause = f'the provider sent no claim "{settings.claim}"'
    else:
        cause = "none of the user's groups has a role"
    record_failure(store, known, cause, address)
    raise Refusal(f"the provider knows you, but {cause}: ask an administrator")


def _groups_in(claims: Mapping[str, Any], claim: str) -> set[str]:
    if claim == "email" and claims.get("email_verified") is not True:
        return set()  # some providers let users type any address
    value = claims.get(claim)
    return {
        folded(one) for one in (value if isinstance(value, list) else [value]) if one and isinstance(one, str)
    }


def _save(
    store: Store, known: Account | None, provider_id: str, claims: Mapping[str, Any], rights: dict[str, Any]
) -> Account:
    if known:
        store.update("accounts", known.id, rights)
        saved = accounts.get_account(store, known.id)
        audit.record_change(
            store, PROVIDER, "account", saved.id, account_fields(known), account_fields(saved), saved.name
        )
        return saved
    wanted = folded(str(claims.get("preferred_username") or claims.get("email") or claims["sub"]))
    wanted = re.sub(r"[^\w.@+-]", "-", wanted)[:60] or "user"
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    name = next(name for name in names if not accounts.account_named(store, name))
    added = store.insert("accounts", {"name": name, "password": "", "provider_id": provider_id, **rights})
    audit.record(store, PROVIDER, "added", "account", added, audit.differences(None, rights), name=name)
    return accounts.get_account(store, added)
