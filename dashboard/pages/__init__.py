"""The pages, one blueprint to a file."""

import importlib
import pkgutil

from flask import Blueprint


def page_blueprints() -> list[Blueprint]:
    modules = pkgutil.iter_modules(__path__, f"{__name__}.")
    return [importlib.import_module(module.name).blueprint for module in modules]
