"""Rules on the source as a whole that the import contracts cannot state."""

import ast
import graphlib
from collections import defaultdict
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = "facegate", "camera_node", "recognizer", "dashboard", "shared"


@cache
def modules():
    """Returns the classes and imports of each module."""
    return {
        ".".join(file.relative_to(ROOT).with_suffix("").parts): [
            node
            for node in ast.walk(ast.parse(file.read_bytes()))
            if isinstance(node, ast.ClassDef | ast.ImportFrom)
        ]
        for package in PACKAGES
        for file in (ROOT / package).rglob("*.py")
    }


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for module, nodes in modules().items():
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                places[node.name.lstrip("_").lower()].append(module)
    assert {name: found for name, found in places.items() if len(found) > 1} == {}


def test_no_modules_import_each_other_in_a_circle():
    imports = {
        module: {
            name
            for node in nodes
            if isinstance(node, ast.ImportFrom)
            for name in (node.module, *(f"{node.module}.{one.name}" for one in node.names))
        }
        for module, nodes in modules().items()
    }
    assert set(graphlib.TopologicalSorter(imports).static_order()) >= imports.keys()
