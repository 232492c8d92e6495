"""This file keeps a test dependency that installs its own `tests` package from hiding ours."""
