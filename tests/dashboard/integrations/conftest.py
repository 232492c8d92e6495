from other_systems import store  # noqa: F401
