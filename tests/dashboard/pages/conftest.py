from dashboards import admin, app, guard  # noqa: F401
