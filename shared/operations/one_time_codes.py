"""Sets up, checks and removes the one-time codes of local accounts, and their recovery codes."""

import base64
import hmac
import secrets
import time

import pyotp

from shared.errors import Refusal
from shared.home import Home
from shared.store.database import Store
from shared.store.integrations.tokens import digest_of
from shared.store.log import audit
from shared.store.staff import one_time_codes
from shared.store.staff.accounts import Account, get_account
from shared.store.staff.sessions import all_sessions
from shared.store.staff.sign_in_settings import read_sign_in_settings
from shared.typed_codes import new_code, plain_code

RECOVERY_CODES = 10


def new_seed() -> str:
    return secrets.token_hex(16)


def generator_for(home: Home, account: Account, seed: str) -> pyotp.TOTP:
    secret = base64.b32encode(home.secret(f"one-time code {account.id} {seed}")[:20]).decode()
    return pyotp.TOTP(secret, name=account.name, issuer="Facegate")


def must_set_up_code(store: Store, account: Account) -> bool:
    return not (account.code_seed or account.provider_id) and read_sign_in_settings(store).require_code


def check_new_code(home: Home, account: Account, seed: str, code: str) -> int:
    """Returns the code's time step, which shows that the app has the secret."""
    step = _step_of(generator_for(home, account, seed), code) if seed else None
    if step is None:
        raise Refusal("that is not the app's present code: check the clocks of the phone and of the server")
    return step


def set_up_code(store: Store, account: Account, seed: str, code: str, session: int) -> list[str]:
    """Returns the recovery codes, which cannot be had again. The account's other sessions end."""
    step = check_new_code(store.home, account, seed, code)
    recovery = [new_code() for _ in range(RECOVERY_CODES)]
    with store.write():
        one_time_codes.write_code(store, account.id, seed, step, map(_recovery_digest, recovery))
        for other in all_sessions(store, account.id):
            if other.id != session:
                store.delete("sessions", other.id)
        audit.record(store, account.name, "set up a one-time code", "account", account.id, name=account.name)
    return recovery


def use_code(store: Store, account: Account, typed: str) -> bool:
    """Takes a code from the app, or a recovery code. Each works once."""
    step = _step_of(generator_for(store.home, account, account.code_seed), typed)
    with store.write():
        if step is not None:
            return one_time_codes.use_step(store, account.id, step)
        if not one_time_codes.use_recovery_code(store, account.id, _recovery_digest(typed)):
            return False
        left = f"{one_time_codes.recovery_codes_left(store, account.id)} left"
        audit.record(
            store, account.name, "used a recovery code", "account", account.id, left, name=account.name
        )
    return True


def remove_code(store: Store, account: int, actor: str) -> None:
    """Where the site requires a code, the account must then set up a new one before it can do anything."""
    with store.write():
        found = get_account(store, account)
        if not found.code_seed:
            raise Refusal(f"{found.name} has no one-time code")
        one_time_codes.write_code(store, account, "", 0, ())
        audit.record(store, actor, "removed the one-time code", "account", account, name=found.name)


def _step_of(generator: pyotp.TOTP, typed: str) -> int | None:
    """The code before and the code after count too, because clocks differ and typing takes time."""
    now = int(time.time()) // generator.interval
    code = plain_code(typed).encode(errors="replace")
    steps = (now + 1, now, now - 1)
    return next(
        (step for step in steps if hmac.compare_digest(generator.generate_otp(step).encode(), code)), None
    )


def _recovery_digest(typed: str) -> bytes:
    return digest_of(plain_code(typed))
