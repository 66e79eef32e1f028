"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# From the ground up. A room may import from itself and from those before it.
ROOMS = {
    "stud_env": "rules files meter native cards engine hand_names announcements irregularities "
    "staging observation hand tables batch policies ranges match render history text envs "
    "openspiel __init__",
    "stud_agents": "storage settings table_mix features neural tabular search algorithms catalog "
    "training measure quizzes experiments advice terminal chart compiling inspect_tasks "
    "commands cli __main__ __init__",
}
FOLDERS = {"stud_env": ROOT / "stud_env", "stud_agents": ROOT / "agents" / "stud_agents"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", ROOMS)
def test_no_room_imports_from_a_later_one(package):
    rooms, folder = ROOMS[package].split(), FOLDERS[package]
    for path in folder.rglob("*.py"):
        room = path.relative_to(folder).parts[0].removesuffix(".py")
        allowed = rooms[: rooms.index(room) + 1]
        for name in imports(path):
            if name.startswith(f"{package}."):
                assert name.split(".")[1] in allowed, f"{path} imports {name}"


def imports_among_modules():
    """Those for annotations alone count too. A package's `__init__` is left out."""
    files = {
        ".".join([package, *path.relative_to(folder).with_suffix("").parts]): path
        for package, folder in FOLDERS.items()
        for path in folder.rglob("*.py")
    }
    return {
        module: {each for name in imports(path) for each in (name, name.rpartition(".")[0])}
        & set(files)
        for module, path in files.items()
    }


def test_no_modules_import_each_other():
    graph = imports_among_modules()
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)  # a cycle raises


def test_the_frozen_features_use_nothing_of_the_latest():
    graph, used = imports_among_modules(), ["stud_agents.features.versions_1_and_2"]
    for module in used:
        used += graph[module] - set(used)
    own = {name.split(".")[-1] for name in used if name.startswith("stud_agents")}
    assert own == {"versions_1_and_2", "common", "cards", "table", "writer"}


def test_the_game_knows_nothing_of_agents_or_torch():
    for path in FOLDERS["stud_env"].rglob("*.py"):
        assert not {name.split(".")[0] for name in imports(path)} & {"torch", "stud_agents"}, path


def is_for_kernels(node):
    """A compiled function, a record's type, or a constant for them."""
    if isinstance(node, ast.FunctionDef):
        return bool({"kernel", "compiled", "inlined"} & set(map(ast.unparse, node.decorator_list)))
    if isinstance(node, ast.ClassDef):
        return "Protocol" in map(ast.unparse, node.bases)
    return isinstance(node, ast.Assign)


def test_only_the_agents_own_kernels_reach_into_the_engine():
    for path in FOLDERS["stud_agents"].rglob("*.py"):
        inside = {n.split(".")[-1] for n in imports(path) if n.startswith("stud_env.engine")}
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            used = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
            assert is_for_kernels(node) or not used & inside, f"{path}:{node.lineno}"
