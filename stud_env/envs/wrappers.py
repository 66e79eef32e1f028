"""Wrappers that restate what any of our environments shows, whichever its interface."""

from copy import deepcopy
from pkgutil import resolve_name
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space
from pettingzoo import AECEnv
from pettingzoo.utils import BaseWrapper

from stud_env.batch import BatchEnv, Step
from stud_env.envs.common import observation_space
from stud_env.rules import Rules


class View:
    """A restatement of observations in `space`, one at a time or in a batch."""

    mask_in_info: ClassVar[bool] = False

    def __init__(self, rules: Rules, space: Any) -> None:
        if not isinstance(space, gymnasium.spaces.Dict):
            raise ValueError("with_box goes outside every other wrapper of ours, and only once")
        self.space: Any = space

    def __call__(self, seen: dict[str, Any]) -> Any:
        return seen


class BoxView(View):
    mask_in_info = True

    def __init__(self, rules: Rules, space: Any) -> None:
        super().__init__(rules, space)
        self.space = space["observation"]

    def __call__(self, seen: dict[str, Any]) -> Any:
        return seen["observation"]


def with_box(env: Any) -> Any:
    """The same environment with a plain `Box` observation, and the mask in `info["action_mask"]`.

    Args:
        env: A Gymnasium, Gymnasium vector or PettingZoo environment, which may have features.

    >>> observation, info = with_box(gymnasium.make("stud_env:SevenCardStud-v0")).reset(seed=0)
    >>> observation.shape, info["action_mask"].shape
    ((624,), (7,))
    """
    if isinstance(env, BatchEnv | BatchViewed):
        raise TypeError("a BatchEnv's observations and masks are plain arrays already")
    return viewed(env, BoxView)


def viewed(env: Any, view: type[View]) -> Any:
    """The environment, in the wrapper that fits its interface."""
    if isinstance(env, VectorEnv):
        return VectorViewed(env, view)
    if isinstance(env, gymnasium.Env):
        return SingleViewed(env, f"{view.__module__}:{view.__qualname__}")
    if isinstance(env, AECEnv):
        return AECViewed(env, view)
    if isinstance(env, BatchEnv):
        return BatchViewed(env, view)
    raise TypeError(f"expected a Gymnasium or PettingZoo environment or a BatchEnv, not {env!r}")


class SingleViewed(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    def __init__(self, env: Any, view: str) -> None:
        """The view goes by name, so that the environment's spec can be stored and made again."""
        gymnasium.utils.RecordConstructorArgs.__init__(self, view=view)
        super().__init__(env)
        self.view: View = resolve_name(view)(env.unwrapped.rules, env.observation_space)
        self.observation_space = self.view.space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        seen, info = self.env.reset(seed=seed, options=options)
        return self.view(seen), _with_mask(self.view, seen, info)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        seen, reward, over, truncated, info = self.env.step(action)
        return self.view(seen), reward, over, truncated, _with_mask(self.view, seen, info)


def _with_mask(view: View, seen: dict[str, Any], info: dict[str, Any]) -> dict[str, Any]:
    return info | {"action_mask": seen["action_mask"]} if view.mask_in_info else info


class VectorViewed(VectorWrapper):
    def __init__(self, env: Any, view: type[View]) -> None:
        super().__init__(env)
        base = env.unwrapped
        rules = base.rules if hasattr(base, "rules") else base.get_attr("rules")[0]
        self.view = view(rules, env.single_observation_space)
        self.single_observation_space = self.view.space
        self.observation_space = batch_space(self.view.space, env.num_envs)

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        seen, info = self.env.reset(**options)
        return self.view(seen), self._info(seen, info)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        seen, rewards, over, truncated, info = self.env.step(actions)
        for index in np.flatnonzero(info.get("_final_obs", ())):
            info["final_obs"][index] = self.view(info["final_obs"][index])
        return self.view(seen), rewards, over, truncated, self._info(seen, info)

    def _info(self, seen: dict[str, Any], info: dict[str, Any]) -> dict[str, Any]:
        if self.view.mask_in_info:
            info["_action_mask"] = np.ones(self.num_envs, np.bool_)
        return _with_mask(self.view, seen, info)


class AECViewed(BaseWrapper):  # type: ignore[misc]
    def __init__(self, env: Any, view: type[View]) -> None:
        super().__init__(env)
        self.view = view(env.unwrapped.rules, env.observation_space(env.possible_agents[0]))
        self.observation_spaces = {a: deepcopy(self.view.space) for a in env.possible_agents}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def observe(self, agent: str) -> Any:
        return self.view(self.env.observe(agent))

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.env.reset(seed=seed, options=options)
        self._add_masks()

    def step(self, action: Any) -> None:
        self.env.step(action)
        self._add_masks()

    def _add_masks(self) -> None:
        infos = self.env.infos
        for agent in infos if self.view.mask_in_info else ():
            infos[agent] = _with_mask(self.view, self.env.unwrapped.observe(agent), infos[agent])


class BatchViewed:
    def __init__(self, env: BatchEnv, view: type[View]) -> None:
        self.env, self.rules, self.num_tables = env, env.rules, env.num_tables
        self.view = view(env.rules, observation_space(env.layout))

    def reset(self, seed: int | None = None) -> Step:
        return self._restated(self.env.reset(seed))

    def step(self, actions: Any) -> Step:
        return self._restated(self.env.step(actions))

    def _restated(self, step: Step) -> Step:
        return step._replace(**self.view(step._asdict()))
