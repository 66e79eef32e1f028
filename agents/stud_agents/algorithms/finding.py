"""An algorithm by its name, which is one of ours or `module:Class`."""

import inspect
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from importlib import invalidate_caches
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args

from stud_agents.algorithms import Algorithm, Track
from stud_agents.algorithms.user_code import digest, forget, user_files
from stud_agents.settings import Settings
from stud_env import Rules
from stud_env.meter import METER, Work
from stud_env.rules import refuse_unknown

ALGORITHMS = {
    "deep-dcfr": "stud_agents.algorithms.deep_dcfr:DeepDCFR",
    "ppo": "stud_agents.algorithms.ppo:PPO",
    "nfsp": "stud_agents.algorithms.nfsp:NFSP",
    "deep-cfr": "stud_agents.algorithms.deep_cfr:DeepCFR",
    "mccfr": "stud_agents.algorithms.mccfr:MCCFR",
    "plain-ppo": "stud_agents.algorithms.plain_ppo:PlainPPO",
    "mmd": "stud_agents.algorithms.mmd:MMD",
    "plain-nfsp": "stud_agents.algorithms.plain_nfsp:PlainNFSP",
}
# A setting shares its flags and its config with these.
TAKEN = {"algorithm", "code_digest", "config", "format", "help", "out", "resume", "rules", "watch"}
TAKEN |= {"players", "micro", "mini", "midi", "card_room", *(f.name for f in fields(Rules))}

# For each plug-in, its modules' files and their digest when it was imported.
_IMPORTED: dict[type[Algorithm], tuple[dict[str, Path], str]] = {}
_WORK_OF_IMPORTING: dict[str, Work] = {}  # by module


def find_algorithm(name: str, run: Path | None = None) -> type[Algorithm]:
    """A module is looked for in the current folder too, but never in the folder of its `run`."""
    if ":" not in name:
        refuse_unknown("algorithm", [name], [*ALGORITHMS, "module:Class"])
    where = ALGORITHMS.get(name, name)
    if not re.fullmatch(r"(?!.*\.__main__\b)\w+(\.\w+)*:\w+(\.\w+)*", where):
        raise ValueError(f"{name!r} names no algorithm: write module:Class, without folder or .py")
    with _looking_here(run):
        if run is not None and name not in ALGORITHMS:
            _refuse_code_in(run, name)
        before, imported = METER.reading(), where.partition(":")[0] in sys.modules
        try:
            found = resolve_name(where)
        except (ImportError, AttributeError, SyntaxError) as error:
            raise ValueError(f"cannot load the algorithm {name}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Algorithm)):
        raise ValueError(f"{name} is not a subclass of stud_agents.Algorithm")
    if not imported:
        _WORK_OF_IMPORTING[found.__module__] = METER.since(before)
    if missing := sorted(found.__abstractmethods__):
        raise ValueError(f"the algorithm {name} lacks {', '.join(missing)}")
    _check_settings(name, found.Settings)
    refuse_unknown(f"track of {name}", [found.track], get_args(Track))
    if found not in _IMPORTED and name_of_algorithm(found) not in ALGORITHMS:
        files = user_files([where.partition(":")[0]])
        _IMPORTED[found] = files, digest(files) if files else ""
    return found


def code_digest(algorithm: type[Algorithm]) -> str:
    """Of a plug-in's source as `find_algorithm` found it. Empty for ours, and for a notebook's."""
    return _IMPORTED[algorithm][1] if algorithm in _IMPORTED else ""


def work_of_importing(algorithm: type[Algorithm]) -> Work:
    """What the engine did for a plug-in while `find_algorithm` imported it."""
    return _WORK_OF_IMPORTING.get(algorithm.__module__, Work())


def forget_edited_plug_ins() -> None:
    """So that work which starts now, in a notebook say, uses the code that is on the disk now."""
    for algorithm, (files, imported) in list(_IMPORTED.items()):
        with suppress(OSError):  # its files have gone
            if files and "__main__" not in files and digest(files) != imported:
                forget(files)
                del _IMPORTED[algorithm]


def name_of_algorithm(algorithm: str | type[Algorithm]) -> str:
    if isinstance(algorithm, str):
        return algorithm
    if not isinstance(algorithm, type) or "<locals>" in algorithm.__qualname__:
        raise ValueError(f"an algorithm is a name, or a class at a module's top, not {algorithm!r}")
    where = f"{algorithm.__module__}:{algorithm.__qualname__}"
    return next((name for name, ours in ALGORITHMS.items() if ours == where), where)


def as_file_name(algorithm: str) -> str:
    return algorithm.replace(":", "-")


def _check_settings(name: str, settings: object) -> None:
    if not (isinstance(settings, type) and issubclass(settings, Settings)):
        raise ValueError(f"{name}.Settings is not a subclass of stud_agents.Settings")
    if inspect.get_annotations(settings) and "__dataclass_fields__" not in vars(settings):
        raise ValueError(f"{name}.Settings needs @dataclass(frozen=True)")
    if taken := sorted(TAKEN & {field.name for field in fields(settings)}):
        raise ValueError(f"{name} cannot have a setting called {taken[0]}: that name is taken")


@contextmanager
def _looking_here(run: Path | None) -> Iterator[None]:
    before = sys.path[:]
    sys.path.append(os.getcwd())
    if run is not None:
        sys.path[:] = [entry for entry in sys.path if not _lies_in(run, entry)]
    invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = before


def _refuse_code_in(run: Path, name: str) -> None:
    """A run may come from anyone. Its folder could still be reached as a package, from above."""
    places = list(map(Path, sys.path))
    for part in name.partition(":")[0].split("."):
        places = [place / part for place in places]
        found = [*places, *(place.with_suffix(".py") for place in places)]
        if any(place.exists() and _lies_in(run, place) for place in found):
            raise ValueError(f"{name} lies in the run's folder, from which no code is imported")


def _lies_in(folder: Path, path: str | Path) -> bool:
    return Path(path).resolve().is_relative_to(folder.resolve())
