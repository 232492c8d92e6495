"""Replaces the keys that a lost backup gives away."""

import secrets

from msgspec.structs import replace

from shared.readers import KEY_BYTES
from shared.store.database import Store
from shared.store.log import audit
from shared.store.site import readers
from shared.store.staff.sessions import delete_sessions


def replace_keys(store: Store, actor: str) -> None:
    """The site's own key stays, because the log's seals and the digests of PINs and badges follow from it."""
    with store.write():
        delete_sessions(store, None)
        for reader in readers.all_readers(store):
            if reader.key:
                readers.write_reader(
                    store, replace(reader, key=secrets.token_bytes(KEY_BYTES), keying_until=0.0)
                )
        audit.record(store, actor, "replaced the keys of", "site")
        store.home.replace_device_key()
