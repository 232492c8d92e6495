"""The manual says what the product does: its commands exist, and nothing goes unmentioned."""

import re
import shlex
from pathlib import Path

import click
import pytest
from sites import KNOWN, facegate, orl_jpeg, write_video

from facegate.cli.main import MODULES
from facegate.cli.main import facegate as root
from shared.settings import Broker, Dashboard, Mosquitto
from shared.store.site.settings import SETTINGS

CHECKOUT = Path(__file__).resolve().parents[1]
PAGES = {page: page.read_text("utf-8") for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]}
README, COMMANDS = PAGES[CHECKOUT / "README.md"], PAGES[CHECKOUT / "docs/commands.md"]


def shell_lines(text):
    blocks = re.findall(r"```(?:sh|bash|console)\n(.*?)```", text, re.DOTALL)
    return [line for block in blocks for line in block.replace("\\\n", " ").splitlines()]


def command_named(name):
    return root.get_command(click.Context(root), name)


def test_the_readmes_commands_work_on_ones_own_photos_and_video(tmp_path):
    for folder, photos in (("photos/Mary Ann", range(1, 6)), ("other-photos", [KNOWN[1]])):
        (tmp_path / folder).mkdir(parents=True)
        for photo in photos:
            (tmp_path / folder / f"{photo}.jpg").write_bytes(orl_jpeg(KNOWN[0], photo))
    write_video(tmp_path / "clip.avi", [KNOWN]).rename(tmp_path / "clip.mp4")
    lines = [shlex.split(line)[1:] for line in shell_lines(README) if line.startswith(".venv/bin/facegate")]
    _, identified, replayed = (facegate(tmp_path / "home", *line, cwd=tmp_path).stdout for line in lines)
    assert ": Mary Ann" in identified
    assert "granted, Mary Ann" in replayed


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in shell_lines(README) if "pytest" in line]
    assert command in (CHECKOUT / ".ci/run").read_text().splitlines()


@pytest.mark.parametrize("name", MODULES)
def test_every_command_is_in_the_manual(name):
    listed = re.search(rf"`facegate {name}(?: ([^`]*))?`", COMMANDS)
    assert listed
    assert set(getattr(command_named(name), "commands", ())) <= set((listed[1] or "").split("\\|"))


def test_every_setting_is_in_the_manual():
    sources = [file for package in CHECKOUT.glob("*/__init__.py") for file in package.parent.rglob("*.py")]
    variables = {
        name for file in sources for name in re.findall(r"FACEGATE_[A-Z_]+", file.read_text("utf-8"))
    }
    settings = {
        *SETTINGS,
        *Broker.__struct_fields__,
        *Dashboard.__struct_fields__,
        *Mosquitto.__struct_fields__,
        *variables,
    }
    assert [name for name in settings if f"`{name}`" not in COMMANDS] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_use_real_commands_and_options(page):
    for line in shell_lines(PAGES[page]):
        for example in re.findall(r"(?:^|[ /])facegate ([a-z][^|&<>]*)", line):
            name, *words = shlex.split(example, comments=True)
            if name not in MODULES and not re.match(r"\S*facegate ", line):
                continue  # the user or the unit of that name
            command = command_named(name)
            command = command.commands[words[0]] if isinstance(command, click.Group) else command
            options = {option for one in command.params for option in one.opts + one.secondary_opts}
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_in_the_readme_and_its_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in README
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        file = (page.parent / target).resolve() if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", PAGES.get(file, ""), re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings
        ]
