"""Runs `facegate` commands in this process. `sites.facegate` runs them in one of their own."""

import json
from pathlib import Path

from click.testing import CliRunner

from facegate.cli.main import facegate
from shared.errors import Refusal
from tests.support.new_sites import open_site


class Commands:
    def __init__(self, home):
        self.home = home

    def run(self, *words, typed=None):
        """Most commands need a site, so an empty home is given one first."""
        if words[0] not in ("restore", "join", "doctor") and not (Path(self.home) / "lockdown").exists():
            open_site(self.home).close()
        result = CliRunner().invoke(facegate, ["--home", str(self.home), *map(str, words)], input=typed)
        if not isinstance(result.exception, Refusal | SystemExit | None):
            raise result.exception
        return result

    def succeed(self, *words, typed=None):
        result = self.run(*words, typed=typed)
        if isinstance(result.exception, Refusal):
            raise result.exception
        assert result.exit_code == 0, result.output
        return result

    def text(self, *words, typed=None):
        return self.succeed(*words, typed=typed).stdout

    def records(self, *words, typed=None):
        return [json.loads(line) for line in self.text(*words, "--json", typed=typed).splitlines()]

    def refusal(self, *words, typed=None):
        result = self.run(*words, typed=typed)
        assert isinstance(result.exception, Refusal), result.output
        return str(result.exception)
