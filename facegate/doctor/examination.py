"""Picks the checks that suit a home folder."""

from collections.abc import Iterator

from facegate.doctor.result import CheckResult
from shared.errors import Refusal, os_error_in_words
from shared.home import Home


def examine(home: Home) -> Iterator[CheckResult]:
    try:
        if home.has_joined:
            from facegate.doctor.node import examine_node

            yield from examine_node(home)
        elif home.database_file.exists() or home.settings_file.exists():
            from facegate.doctor.site import examine_site

            yield from examine_site(home)
        else:  # and it stays free to become either
            advice = "`facegate run` makes a site here, and `facegate join FILE` a camera of one elsewhere."
            yield CheckResult("home", "fault", f"nothing is set up in {home.path}", advice)
    except (Refusal, OSError) as error:
        cause = os_error_in_words(error) if isinstance(error, OSError) else str(error)
        yield CheckResult("home", "fault", cause, "Mend that, and ask again for the remaining checks.")
