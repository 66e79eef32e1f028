"""The API reference has every public name, and each has a docstring."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

PAGES = sorted((Path(__file__).parents[1] / "docs" / "api").glob("*.md"))
LISTED = [
    name for page in PAGES for name in re.findall(r"^::: (\S+)", page.read_text("utf-8"), re.M)
]
PACKAGES = "stud_env stud_env.text stud_env.history stud_env.ranges stud_agents stud_agents.chart"


def is_definition(value):
    return inspect.isclass(value) or inspect.isfunction(value)


def undocumented(node, name):
    if not ast.get_docstring(node):
        yield name
    for member in node.body if isinstance(node, ast.ClassDef) else ():
        if isinstance(member, ast.FunctionDef | ast.ClassDef) and not member.name.startswith("_"):
            yield from undocumented(member, f"{name}.{member.name}")


@pytest.mark.parametrize("package", PACKAGES.split())
def test_it_lists_all_that_a_package_exports(package):
    module, listed = import_module(package), {id(resolve_name(name)) for name in LISTED}
    exported = {name: getattr(module, name) for name in module.__all__}
    assert not [
        n for n, value in exported.items() if is_definition(value) and id(value) not in listed
    ]


def test_every_public_name_has_a_docstring():
    definitions = {name: value for name in LISTED if is_definition(value := resolve_name(name))}
    trees = {
        name: ast.parse(inspect.getsource(value)).body[0] for name, value in definitions.items()
    }
    assert len(trees) > 100
    assert not [lacking for name, tree in trees.items() for lacking in undocumented(tree, name)]


def test_a_missing_docstring_is_found():
    tree = ast.parse("class A:\n 'Said.'\n def b(self): ...\n def _c(self): ...").body[0]
    assert list(undocumented(tree, "A")) == ["A.b"]
