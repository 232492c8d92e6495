"""A real OpenID Connect provider on this machine: Canaille, which pytest-iam starts."""

import secrets

# The plugin is switched off in pyproject.toml, so that only the tests which import these pay for loading it.
from pytest_iam import iam_configuration, iam_server, iam_server_port  # noqa: F401

# ruff: noqa: F811

SECRET = "secret-of-the-client"


def register(iam_server, way_back):
    """Returns a new client of the provider."""
    client = iam_server.models.Client(
        client_id=secrets.token_hex(8),
        client_secret=SECRET,
        client_name="Facegate",
        client_uri="http://localhost",
        redirect_uris=[way_back],
        grant_types=["authorization_code"],
        response_types=["code"],
        token_endpoint_auth_method="client_secret_basic",
        scope=["openid", "profile", "email", "groups"],
    )
    iam_server.backend.save(client)
    client.audience = [client]
    iam_server.backend.save(client)
    return client


def user_in(iam_server, client, *groups, **details):
    user = iam_server.random_user(**details)
    for name in groups:
        found = iam_server.backend.get(iam_server.models.Group, display_name=name)
        group = found or iam_server.random_group(display_name=name)
        group.members = [*group.members, user]
        iam_server.backend.save(group)
    iam_server.backend.reload(user)
    iam_server.consent(user, client)
    return user
