"""Replaces the keys that a lost backup gives away."""

from shared.store.database import Store
from shared.store.log import audit


def replace_keys(store: Store, actor: str) -> None:
    """The site's own key stays, because the log's seals and the digests of PINs and badges follow from it."""
    with store.write():
        store.execute("DELETE FROM sessions")
        audit.record(store, actor, "replaced the keys of", "site")
        store.home.replace_device_key()
