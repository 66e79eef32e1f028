"""What the environments share: spaces, reset options and the warning about forfeits."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from stud_env.engine.chance import NEXT_HAND
from stud_env.hand import Hand
from stud_env.observation import Layout
from stud_env.render import FRAMES_A_SECOND
from stud_env.rules import Action, Rules, refuse_unknown
from stud_env.staging import MAX_SEED

RESET_OPTIONS = ("stacks", "cards", "common_card", "irregularities")
CHECKER_OPTION = "options"  # PettingZoo's api_test passes this one, and it must be ignored
METADATA: dict[str, Any] = {
    "render_modes": ["ansi", "rgb_array", "human"],
    "render_fps": FRAMES_A_SECOND,
}
_NEXT_HAND = int(NEXT_HAND)


def vector_space(rules: Rules) -> spaces.Box:
    return spaces.Box(np.float32(0), Layout.of(rules).high, dtype=np.float32)


def observation_space(rules: Rules) -> Any:
    mask = spaces.Box(0, 1, (len(Action),), np.int8)
    return spaces.Dict({"observation": vector_space(rules), "action_mask": mask})


class Dealer:
    """Deals an environment's hands: the same ones as table 0 of a `BatchEnv` with that seed."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.next_seed: int | None = None

    def deal(self, seed: int | None, options: dict[str, Any] | None) -> Hand:
        rules, staged = self.rules, dict(options or {})
        if staged:
            staged.pop(CHECKER_OPTION, None)
            refuse_unknown("reset option", staged, RESET_OPTIONS)
            if "stacks" in staged:
                rules = replace(rules, stacks=staged.pop("stacks"))
        hand = Hand(rules, self.next_seed if seed is None else seed, **staged)
        self.next_seed = (hand.seed + _NEXT_HAND) & MAX_SEED
        return hand


class ForfeitWarning:
    """Warns the first time that an environment is sent a masked-out action."""

    given = False

    def give(self) -> None:
        if not self.given:
            self.given = True
            warnings.warn(
                "an action outside the action mask forfeits the hand; "
                "info['illegal_action'] flags this one and any more",
                stacklevel=3,
            )
