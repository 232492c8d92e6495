"""Which one-time codes and recovery codes an account can still use."""

from collections.abc import Iterable

from shared.store.database import Store


def write_code(store: Store, account: int, seed: str, step: int, recovery_digests: Iterable[bytes]) -> None:
    store.update("accounts", account, {"code_seed": seed, "code_step": step})
    store.execute("DELETE FROM recovery_codes WHERE account = ?", [account])
    for digest in recovery_digests:
        store.insert("recovery_codes", {"account": account, "digest": digest})


def use_step(store: Store, account: int, step: int) -> bool:
    """Returns False if this code, or a later one, has been used."""
    sql = "UPDATE accounts SET code_step = ?1 WHERE id = ?2 AND code_step < ?1"
    return bool(store.execute(sql, [step, account]).rowcount)


def use_recovery_code(store: Store, account: int, digest: bytes) -> bool:
    sql = "DELETE FROM recovery_codes WHERE account = ? AND digest = ? RETURNING id"
    return bool(store.column(sql, [account, digest]))


def recovery_codes_left(store: Store, account: int) -> int:
    return int(store.value("SELECT count(*) FROM recovery_codes WHERE account = ?", [account]))
