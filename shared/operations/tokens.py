"""Makes and revokes tokens for the API."""

import secrets
import time
from collections.abc import Collection

from msgspec.structs import replace

from shared.errors import Refusal
from shared.store.database import Store, columns_of
from shared.store.integrations.tokens import SCOPES, Token, all_tokens, digest_of
from shared.store.log import audit
from shared.store.names import unused_name, with_id


def add_token(store: Store, name: str, scopes: Collection[str], actor: str) -> tuple[Token, str]:
    """Returns the token and its secret, which cannot be had again."""
    if not scopes or not set(scopes) <= SCOPES.keys():
        raise Refusal(f"a token needs one or more of these scopes: {', '.join(SCOPES)}")
    secret = f"fg_{secrets.token_urlsafe(32)}"
    token = Token(name=name, scopes=tuple(scope for scope in SCOPES if scope in scopes), made_at=time.time())
    with store.write():
        token = replace(token, name=unused_name(token, all_tokens(store), "token"))
        row = {**columns_of(token, "id"), "digest": digest_of(secret)}
        token = replace(token, id=store.insert("tokens", row))
        detail = audit.differences(None, {"scopes": token.scopes})
        audit.record(store, actor, "added", "token", token.id, detail, name=token.name)
    return token, secret


def revoke_token(store: Store, token: int, actor: str) -> None:
    with store.write():
        name = with_id(all_tokens(store), token, "token").name
        store.delete("tokens", token)
        audit.record(store, actor, "revoked", "token", token, name=name)
