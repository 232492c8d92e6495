from dashboards import admin, app, guard  # noqa: F401
from other_systems import store  # noqa: F401
