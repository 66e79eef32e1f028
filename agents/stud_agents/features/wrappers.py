"""The networks' features, as the observation of an environment."""

from typing import Any, get_args

import gymnasium
import numpy as np

from stud_agents.features.features import Features
from stud_env import Layout, Rules
from stud_env.envs.wrappers import View, viewed
from stud_env.observation import Form


def with_features(env: Any) -> Any:
    """The same environment, with `Features`, which know poker, in place of raw cards.

    Args:
        env: A one-hand Gymnasium, Gymnasium vector or PettingZoo environment, or a `BatchEnv`.

    Returns:
        One whose "observation" is a `float32` vector of values from 0 to 1. The mask is unchanged.
    """
    return viewed(env, FeatureView)


class FeatureView(View):
    def __init__(self, rules: Rules, space: Any) -> None:
        super().__init__(rules, space)
        self.features = Features(rules)
        if space["observation"].shape not in [(Layout.of(rules, f).size,) for f in get_args(Form)]:
            raise ValueError("with_features takes a one-hand environment's own observations")
        vector = gymnasium.spaces.Box(0, 1, (self.features.size,), np.float32)
        self.space = gymnasium.spaces.Dict({**space, "observation": vector})

    def __call__(self, seen: dict[str, Any]) -> dict[str, Any]:
        features = self.features(*map(np.atleast_2d, (seen["observation"], seen["action_mask"])))[0]
        shape = *seen["observation"].shape[:-1], -1
        return seen | {"observation": features.reshape(shape) / np.float32(255)}
