"""The Gymnasium vector environment: many learners' tables, with the opponents batched too."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from stud_env.envs.common import (
    Event,
    ForfeitWarning,
    hand_seed,
    metadata_of,
    observation_space,
    step_limit,
)
from stud_env.envs.opponents import LearnerTables, Opponent
from stud_env.envs.single import Observation
from stud_env.hand import Hand
from stud_env.native.records import Array
from stud_env.observation import Form
from stud_env.render import Renderer
from stud_env.rules import Action, Rules


class StudVectorEnv(VectorEnv[Observation, Array, Array]):
    """Takes `StudEnv`'s arguments. Table 0 plays the hands that a `StudEnv` would."""

    _SUFFIX = ""

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | None = None,
        *,
        observation: Form = "one_hot",
        opponent: Opponent = "heuristic",
        seat: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        render_hidden: bool = False,
        **options: Any,
    ) -> None:
        if str(observation) == "text":
            raise ValueError('for a vector of text environments, pass vectorization_mode="sync"')
        self._tables = self._make_tables(rules, options, observation, num_envs, opponent, seat)
        self.layout = self._tables.layout
        self.rules = rules = self._tables.tables.rules
        self.num_envs, self.render_mode = num_envs, render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        if self.autoreset_mode is AutoresetMode.DISABLED:
            raise ValueError("autoreset_mode must be NEXT_STEP or SAME_STEP")
        self.metadata = metadata_of(rules, self._SUFFIX) | {"autoreset_mode": self.autoreset_mode}
        self.metadata["render_modes"] = ["ansi", "rgb_array"]
        if render_mode == "human":
            raise ValueError("for a window, use rgb_array with Gymnasium's vector HumanRendering")
        self.single_observation_space = observation_space(self._tables.layout)
        self.single_action_space = gymnasium.spaces.Discrete(len(Action))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._renderer, self._forfeits = Renderer(render_mode, render_hidden), ForfeitWarning()
        self._masks: Array | None = None
        self._finished = np.empty(0, np.int64)
        self._most_steps = step_limit("max_episode_steps", max_episode_steps)
        self._steps = np.zeros(num_envs, np.int64)
        self._run: np.random.Generator | None = None  # as in `Dealer`

    def _make_tables(
        self, rules: Any, options: dict[str, Any], form: Form, *seating: Any
    ) -> LearnerTables:
        return LearnerTables(Rules.of(rules, **options), form, *seating)

    @property
    def events(self) -> list[Event] | None:
        """For a wrapper that follows the play."""
        return self._tables.events

    @events.setter
    def events(self, events: list[Event]) -> None:
        """Each deal and each move is added to this list from now on."""
        self._tables.events = events

    def action_masks(self) -> Array:
        """[num_envs, 7] booleans: each learner's legal actions."""
        if self._masks is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._masks.copy()

    def hand(self, index: int) -> Hand:
        """A copy of the hand at one table, hidden cards and all."""
        self.action_masks()
        return self._tables.hand(index)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal every table, from one seed or from a list with one for each."""
        if options:
            raise ValueError(f"the vector environment has no reset options, not {list(options)}")
        every = self._tables.tables.every
        if isinstance(seed, Sequence | np.ndarray):
            self._deal_from_each(seed)
        elif seed is not None:
            self._tables.begin(every, hand_seed(seed))
            super().reset(seed=int(seed))
        else:
            self._deal_unseeded()
        self._run = self._run if seed is None else self.np_random
        self._steps[:] = 0
        self._tables.let_opponents_play()
        self._finished = np.empty(0, np.int64)
        return self._observe(), self._info(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        """Take each learner's action, and let the others play until its next turn."""
        self.action_masks()
        forfeited = self._tables.act(actions)
        if forfeited.any():
            self._forfeits.give()
        self._deal_and_play(self._finished)
        rewards, over = self._tables.outcome(self._finished)
        self._steps += 1
        self._steps[self._finished] = 0
        truncated = self._steps >= self._most_steps
        info, ended = self._info(forfeited), over | truncated
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._finished = np.flatnonzero(ended)
        elif ended.any():
            final = self._final(ended, info)
            self._deal_and_play(np.flatnonzero(ended))
            info = self._info(forfeited) | final
        return self._observe(), rewards, over, truncated, info

    def _deal_unseeded(self) -> None:
        seeds = None if self.np_random is self._run else self.np_random
        self._tables.begin(self._tables.tables.every, seeds)

    def _deal_from_each(self, seeds: Sequence[int | None] | Array) -> None:
        """Each table plays what a `StudEnv` would with its seed. None is an unseeded reset."""
        if len(seeds) != self.num_envs:
            raise ValueError(f"seed lists {len(seeds)} seeds for {self.num_envs} tables")
        given = {index: hand_seed(seed) for index, seed in enumerate(seeds) if seed is not None}
        self._deal_unseeded()
        self._tables.begin(np.array([*given], np.int64), np.array([*given.values()], np.uint64))

    def _deal_and_play(self, indices: Array) -> None:
        self._steps[indices] = 0
        self._tables.begin(indices)
        self._tables.let_opponents_play()

    def _observe(self) -> Observation:
        observation = self._tables.observe()
        self._masks = observation["action_mask"].astype(np.bool_)
        return observation

    def _info(self, forfeited: Array) -> dict[str, Any]:
        info = {
            "illegal_action": forfeited.astype(np.int64),
            "seat": self._tables.seating.seats.copy(),
        }
        return info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}

    def _final(self, over: Array, info: dict[str, Any]) -> dict[str, Any]:
        observation, final = self._tables.observe(), np.full(self.num_envs, None)
        for index in np.flatnonzero(over):
            final[index] = {key: values[index].copy() for key, values in observation.items()}
        ended = {key: over.copy() if key[0] == "_" else values for key, values in info.items()}
        flags = {"_final_obs": over.copy(), "_final_info": over.copy()}
        return {"final_obs": final, "final_info": ended, **flags}

    def render(self) -> tuple[Any, ...]:
        """Each table as its learner sees it."""
        seats = enumerate(self._tables.seating.seats.tolist())
        return tuple(self._renderer.render(self.hand(index), seat) for index, seat in seats)
