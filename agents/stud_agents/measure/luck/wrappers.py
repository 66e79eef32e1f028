"""Environments whose rewards have the luck taken out."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from pettingzoo import AECEnv
from pettingzoo.utils import BaseWrapper

from stud_agents.measure.luck.aivat import luck_in_play, luck_of_the_deal
from stud_agents.measure.luck.values import shipped_values
from stud_env import ActionBatch, Array, Tables
from stud_env.envs.common import Event

REAL_REWARD = "real_reward"  # in `info`
OTHER_DEALS = 16  # that say what is usual for first cards, and add no bias however few they are
STAGING = "cards", "common_card", "irregularities"


def without_luck(env: Any) -> Any:
    """The same environment, with the luck of the cards taken out of each hand's reward.

    The reward has the same mean for any player, and a far smaller spread. A Gymnasium
    environment's also loses the luck of the opponents' random choices. `info["real_reward"]` has
    what the chips did. The same seed and the same actions give the same reward.

    Args:
        env: A one-hand Gymnasium, Gymnasium vector or PettingZoo environment, which may be of text.
    """
    if isinstance(env, VectorEnv):
        return VectorWithoutLuck(env)
    if isinstance(env, gymnasium.Env):
        return SingleWithoutLuck(env)
    if isinstance(env, AECEnv):
        return AECWithoutLuck(env)
    raise TypeError(f"expected a Gymnasium or PettingZoo environment, not {env!r}")


class Luck:
    """Follows what an environment deals and plays, at copies of its tables.

    It is paid only when a hand ends, since it depends on cards that the players cannot see.
    """

    def __init__(self, env: Any, size: int = 1) -> None:
        core = env.unwrapped
        if isinstance(core, VectorEnv) and not hasattr(core, "rules"):
            raise ValueError("wrap each environment, as in make_vec(..., wrappers=[without_luck])")
        if not hasattr(core, "events") or "_match" in core.metadata["name"]:
            raise ValueError("without_luck takes a stud environment whose episode is one hand")
        if core.events is not None:
            raise ValueError("this environment's luck has been taken out already")
        self.events = core.events = list[Event]()
        self.tables, self.values = Tables(core.rules, size), shipped_values(core.rules)
        self.so_far, self.before = np.zeros((2, size, core.rules.num_players))
        """[tables, seats], in small bets: in the latest hand, and in the one before."""

    def catch_up(self) -> None:
        for event in self.events:
            if isinstance(event, ActionBatch):
                self.so_far += luck_in_play(self.tables, [event], self.values)
            else:
                self.tables.assign(event.indices, event.tables)
                self.before[event.indices] = self.so_far[event.indices]
                self.so_far[event.indices] = luck_of_the_deal(
                    event.tables, self.values, OTHER_DEALS
                )
        self.events.clear()

    def start(self, options: dict[str, Any] | None) -> None:
        if staged := [name for name in STAGING if (options or {}).get(name)]:
            raise ValueError(f"staged {staged[0]} are no luck: use a seed to deal a hand again")
        self.events.clear()


class SingleWithoutLuck(
    gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    def __init__(self, env: Any) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self._luck = Luck(env)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self._luck.start(options)
        seen, info = self.env.reset(seed=seed, options=options)
        return seen, info | {REAL_REWARD: 0.0}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        seen, real, over, truncated, info = self.env.step(action)
        reward = float(real)
        if over or truncated:
            self._luck.catch_up()
            reward -= float(self._luck.so_far[0, info["seat"]])
        return seen, reward, over, truncated, info | {REAL_REWARD: real}


class VectorWithoutLuck(VectorWrapper):
    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self._luck = Luck(env, env.num_envs)

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        self._luck.start(None)
        seen, info = self.env.reset(**options)
        return seen, self._with(np.zeros(self.num_envs), info)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        seen, real, over, truncated, info = self.env.step(actions)
        self._luck.catch_up()
        dealt_again = self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
        luck = self._luck.before if dealt_again else self._luck.so_far
        own = luck[self._luck.tables.every, info.get("final_info", info)["seat"]]
        return seen, real - own * (over | truncated), over, truncated, self._with(real, info)

    def _with(self, real: Array, info: dict[str, Any]) -> dict[str, Any]:
        return info | {REAL_REWARD: real, f"_{REAL_REWARD}": np.ones(self.num_envs, np.bool_)}


class AECWithoutLuck(BaseWrapper):  # type: ignore[misc]
    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self._luck, self._paid = Luck(env), False

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._luck.start(options)
        self.env.reset(seed=seed, options=options)
        self._paid = False
        self._note_real_rewards()

    def step(self, action: Any) -> None:
        self.env.step(action)
        env, agent = self.env, self.env.agent_selection
        if not self._paid and (env.terminations[agent] or env.truncations[agent]):
            self._paid = True
            self._note_real_rewards()
            self._luck.catch_up()
            for agent, luck in zip(env.possible_agents, self._luck.so_far[0].tolist(), strict=True):
                env.rewards[agent] -= luck
                env._cumulative_rewards[agent] -= luck

    def _note_real_rewards(self) -> None:
        for agent, real in self.env.rewards.items():
            self.env.infos[agent] = self.env.infos[agent] | {REAL_REWARD: real}
