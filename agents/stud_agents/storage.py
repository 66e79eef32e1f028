"""What is stored on disk: each format's version and migrations. Nothing is ever pickled."""

import json
import zlib
from collections.abc import Callable, Container
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from stud_env import Array
from stud_env.files import replacing
from stud_env.rules import ENV_VERSION

ARRAY = "__array__"

Content = dict[str, Any]


@dataclass(frozen=True)
class Format:
    """A kind of stored file. Its version is one more than the number of its migrations."""

    migrations: tuple[Callable[[Content], Content], ...] = ()
    """From version 1 to 2, from 2 to 3, and so on."""

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def upgraded(self, content: Content, version: Any, source: object) -> Content:
        """Content of any `version`, as today's version has it. An error names its `source`."""
        if str(version) not in map(str, range(1, self.version + 1)):
            raise ValueError(
                f"{source} has format version {version}, and we read up to {self.version}"
            )
        for migrate in self.migrations[int(version) - 1 :]:
            content = migrate(content)
        return content


# What format 1 did where a config is silent, for each setting whose default is now another.
_NETWORK_1: Content = {
    "bfloat16": False,
    "features": 1,
    "short_stacks": 0,
    "width": 128,
    "depth": 2,
}
_NETWORK_1 |= {"learning_rate": 1e-3, "batch_size": 2048, "decisions": 4_000_000}
_PPO_1 = {"hands": 4096, "trace": 0.8, "entropy": 0.2, "final_entropy": 0.02, "barrier": 0.1}
_PPO_1 |= {"magnet": 0.2, "magnet_share": 0.1, "pool_share": 0.1, "sparring_share": 0.2}
_PPO_1 |= {"pot_power": 0}
_SETTINGS_1: dict[str, Content] = {
    "ppo": _NETWORK_1 | _PPO_1,
    "nfsp": _NETWORK_1,
    "deep-cfr": _NETWORK_1,
    "mccfr": {"abstraction": 2, "deals": 4096, "decisions": 10**9, "short_stacks": 0},
}
# Likewise for format 3.
_PLAIN_3: Content = {"observation": "one_hot", "width": 128, "decisions": 4_000_000}
_PLAIN_PPO_3 = _PLAIN_3 | {"optimiser": "adam", "averaging": 0, "learning_rate": 1e-3, "depth": 2}
_PLAIN_PPO_3 |= {"batch_size": 2048, "hands": 2048, "epochs": 3, "trace": 0.95, "entropy": 0.05}
_PLAIN_PPO_3 |= {"value_weight": 0.5}
_PLAIN_NFSP_3 = _PLAIN_3 | {"optimiser": "sgd", "learning_rate": 0.01, "average_rate": 0.01}
_PLAIN_NFSP_3 |= {"depth": 1, "batch_size": 128, "bfloat16": False, "learn_every": 64, "recency": 0}
_PLAIN_NFSP_3 |= {"response_share": 0.1, "target_every": 300, "reservoir": 2_000_000}
_SETTINGS_3 = {"plain-ppo": _PLAIN_PPO_3, "mmd": _PLAIN_PPO_3, "plain-nfsp": _PLAIN_NFSP_3}
# Settings that we no longer have, each with the value that now always holds.
RETIRED: Content = {"holdings": 1}


def _agent_2(agent: Content) -> Content:
    return agent | {"features": 1, "any_table": False} if agent.get("kind") == "network" else agent


def _agent_3(agent: Content) -> Content:
    if agent.get("kind") == "network":
        return agent | {"coverage": [2, 8, 0.5, 2, 4] if agent["any_table"] else None}
    return agent | {"code_digest": ""} if agent.get("kind") == "algorithm" else agent


def _checkpoint_2(checkpoint: Content) -> Content:
    """The first release's ppo had no critic and no lessons, so those start `afresh`."""
    ppo = 'algorithm = "ppo"' in checkpoint.get("recipe", "").splitlines()
    lacking = ppo and "critic" not in checkpoint["learner"]
    checkpoint = checkpoint | {"other_workers": []}
    return checkpoint | {"afresh": ["critic", "lessons"]} if lacking else checkpoint


def _config_2(config: Content) -> Content:
    rules = config.get("rules")
    if isinstance(rules, dict) and "mini_game" in rules:  # which was then the last of them
        config = config | {"rules": {"micro_game": False, "midi_game": False} | rules}
    return _SETTINGS_1.get(str(config.get("algorithm")), {}) | config


def _config_3(config: Content) -> Content:
    """A plug-in's run also gained a `code_digest`. Without one, its code is not known."""
    networks = config.get("algorithm") in ("ppo", "nfsp", "deep-cfr")
    return {"workers": 1} | config if networks else config


def _config_4(config: Content) -> Content:
    """`deep-dcfr` had no sparring partners heads-up, whatever its setting."""
    rules = config.get("rules", {})
    seats = rules.get("num_players", 2) if isinstance(rules, dict) else None
    most_seats = config.get("most_seats") if config.get("any_table") else seats
    if config.get("algorithm") == "deep-dcfr" and most_seats == 2:
        config = config | {"sparring_share": 0.0}
    return _SETTINGS_3.get(str(config.get("algorithm")), {}) | config


def _curves_2(row: Content) -> Content:
    """Settings were not recorded, and no apostrophe marked a name as text."""
    return row | {"settings": "{}", "name": "'" + row["name"]}


def split_retired(settings: Content, known: Container[str]) -> tuple[Content, Content]:
    """The settings that still exist, and the RETIRED ones that were not at their lasting value.

    It goes by what an algorithm has as `known`, since a plug-in may inherit ours or have its own.
    """
    gone = [name for name in RETIRED if name in settings and name not in known]
    kept = {name: value for name, value in settings.items() if name not in gone}
    return kept, {name: settings[name] for name in gone if settings[name] != RETIRED[name]}


AGENT = Format((_agent_2, _agent_3))
CHECKPOINT = Format((_checkpoint_2,))
CONFIG = Format((_config_2, _config_3, _config_4))
CURVES = Format((_curves_2,))
SAVED_WORK = Format()
VALUES = Format()
QUIZ = Format()
REPORT = Format()
SWEEP = Format()


def as_json(content: Any) -> str:
    """JSON has no infinity, so an interval without bounds is null."""

    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: finite(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(finite, value))
        return None if isinstance(value, float) and not isfinite(value) else value

    return json.dumps(finite(content), indent=1)


def write_json(path: Path, format: Format, content: Content) -> None:
    with replacing(path) as draft:
        draft.write_text(as_json({"format": format.version, **content}) + "\n", encoding="utf-8")


def read_json(path: Path, format: Format) -> Content:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    if not isinstance(content, dict):
        raise ValueError(f"{path} was not written by stud-env")
    return format.upgraded(content, content.get("format"), path)


def _checksum(text: str, arrays: dict[str, Array]) -> str:
    total = zlib.crc32(text.encode())
    for name in sorted(arrays):
        array = arrays[name]
        total = zlib.crc32(array.data, zlib.crc32(f"{array.dtype}{array.shape}".encode(), total))
    return str(total)


def _split(content: Content) -> tuple[str, dict[str, Array]]:
    """JSON, and the arrays that it refers to."""
    arrays: dict[str, Array] = {}

    def set_aside(array: Array) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = np.asarray(array, order="C")
        return {ARRAY: name}

    return json.dumps(content, default=set_aside), arrays


def _joined(text: str, arrays: dict[str, Array]) -> Content:
    content: Content = json.loads(
        text, object_hook=lambda item: arrays[item[ARRAY]] if ARRAY in item else item
    )
    return content


def to_bytes(content: Content) -> bytes:
    """What `save` could store, as a message for another process."""
    text, arrays = _split(content)
    return safetensors.numpy.save(arrays | {"json": np.frombuffer(text.encode(), np.uint8)})


def from_bytes(message: bytes) -> Content:
    arrays = safetensors.numpy.load(message)
    return _joined(arrays["json"].tobytes().decode(), arrays)


def save(path: Path, format: Format, content: Content) -> None:
    """Store JSON-like data with arrays anywhere in it."""
    text, arrays = _split(content)
    metadata = {
        "format": str(format.version),
        "environment": str(ENV_VERSION),
        "content": text,
        "checksum": _checksum(text, arrays),
    }
    with replacing(path) as draft:
        try:
            save_file(arrays, draft, metadata)
        except SafetensorError as error:
            raise OSError(str(error)) from None


def load(path: Path, format: Format) -> Content:
    """What `save` stored, checked and migrated to today's version."""
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    if "format" not in metadata:
        raise ValueError(f"{path} is damaged, or was not written by stud-env")
    if metadata.get("checksum") != _checksum(metadata.get("content", ""), arrays):
        raise ValueError(f"{path} is damaged: its checksum does not match")
    content = _joined(metadata["content"], arrays)
    # Networks and tables read features or buckets, whose own versions they record.
    reads_features = format is AGENT and content.get("kind") in ("network", "table")
    reads_features &= content.get("features") not in (0, "counts")  # raw observations
    if not (reads_features or format is VALUES) and metadata.get("environment") != str(ENV_VERSION):
        raise ValueError(
            f"{path} was made for the observations of environment v{metadata.get('environment')}, "
            f"and this release has v{ENV_VERSION}"
        )
    return format.upgraded(content, metadata["format"], path)


def peek(path: Path, key: str, format: Format | None = None) -> Any:
    """One plain value of a stored file, or None, without reading its arrays.

    Given the `format`, it is the value after migrating.
    """
    try:
        with safe_open(path, framework="numpy") as file:
            content, version = json.loads(file.metadata()["content"]), file.metadata()["format"]
    except (SafetensorError, TypeError, KeyError, ValueError) as error:
        raise ValueError(f"{path} is damaged, or was not written by stud-env: {error}") from None
    return (format.upgraded(content, version, path) if format else content).get(key)
