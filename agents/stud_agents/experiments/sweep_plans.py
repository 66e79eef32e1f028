"""The runs that a sweep's config asks for."""

from itertools import product
from typing import Any

import numpy as np

from stud_agents.algorithms import ALGORITHMS
from stud_agents.experiments.recipes import Recipe
from stud_env.rules import refuse_unknown

MAX_RUNS = 10_000
RESERVED = {"algorithm", "format", "rules", "seed"}


def plan(config: dict[str, Any]) -> dict[str, list[Recipe]]:
    """Each row's recipes, one for each seed. A setting that is a list is swept."""
    tables = ["settings", "rules", *map(_key, ALGORITHMS)]
    refuse_unknown("sweep key", config, ["format", "algorithms", "seeds", *tables])
    algorithms, seeds = config.get("algorithms"), config.get("seeds", [0])
    for name, values in (("algorithms", algorithms), ("seeds", seeds)):
        if not isinstance(values, list) or not values or len(set(map(str, values))) < len(values):
            raise ValueError(f"a sweep needs {name} = [...], with at least one and no repeats")
    rows: dict[str, list[Recipe]] = {}
    # The table of an algorithm that is left out for now is checked too.
    named = list(map(str, algorithms or ()))
    for algorithm in [*named, *(a for a in ALGORITHMS if _key(a) in config and a not in named)]:
        shared = config.get("settings", {}) if algorithm in named else {}
        own = config.get(_key(algorithm), {})
        if not all(
            isinstance(table, dict) and not RESERVED & set(table) for table in (shared, own)
        ):
            raise ValueError(
                f"[settings] and [{algorithm}] are tables of settings, "
                f"without {', '.join(sorted(RESERVED))}"
            )
        settings = shared | own | {key: config[key] for key in ("format", "rules") if key in config}
        swept = {name: values for name, values in settings.items() if isinstance(values, list)}
        runs = len(seeds) * (
            len(rows) + np.prod([len(values) for values in swept.values()], dtype=float)
        )
        if runs > MAX_RUNS or not all(swept.values()):
            raise ValueError(f"a sweep has from 1 to {MAX_RUNS:,} runs, and no empty list")
        for values in product(*swept.values()):
            choice = dict(zip(swept, values, strict=True))
            name = " ".join([algorithm, *(f"{key}={value}" for key, value in choice.items())])
            # One thread, so that a run gives the same result on any machine of a cluster.
            base = {"threads": 1, **settings, **choice}
            rows[name] = [Recipe.of(base | {"algorithm": algorithm, "seed": s}) for s in seeds]
    return {name: row for name, row in rows.items() if row[0].algorithm in named}


def _key(algorithm: str) -> str:
    return algorithm.replace("-", "_")
