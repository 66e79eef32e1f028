"""What the environments share: spaces, reset options and the warning about forfeits."""

import sys
import warnings
from dataclasses import replace
from typing import Any, NamedTuple, Self, get_args

import numpy as np
from gymnasium import spaces

from stud_env.engine.chance import next_hand
from stud_env.envs.in_text import Prompts, Replies, TextOrForm
from stud_env.hand import Hand
from stud_env.match import Match
from stud_env.native.records import Array
from stud_env.observation import Form
from stud_env.observation.fields import Fields
from stud_env.policies.seating import ActionBatch
from stud_env.render import FRAMES_A_SECOND, MODES
from stud_env.rules import (
    ENV_VERSION,
    Action,
    IllegalActionError,
    Rules,
    refuse_unknown,
    whole_number,
)
from stud_env.staging import MAX_SEED, checked_seed
from stud_env.tables import Tables, fresh_seeds

_HAND_STRIDE = int(next_hand(np.uint64(0)))  # NumPy is slow for one number
RESET_OPTIONS = ("stacks", "cards", "common_card", "irregularities")
CHECKER_OPTION = "options"  # PettingZoo's api_test passes this one, and it must be ignored
_NAMES = {"high": "seven_card_stud", "razz": "razz", "hilo": "stud_hi_lo"}


class Dealt(NamedTuple):
    """Copies of some of an environment's tables, just after a deal."""

    indices: Array
    tables: Tables

    @classmethod
    def of(cls, hand: Hand, rules: Rules) -> Self:
        tables = Tables(rules, 1)
        tables.place(0, hand)
        return cls(tables.every, tables)


# If a wrapper makes an environment's `events` a list, each deal and each move is added to it.
Event = Dealt | ActionBatch


def metadata_of(rules: Rules, suffix: str = "") -> dict[str, Any]:
    """A new one for each environment, since wrappers write in it."""
    name = f"{rules.deal.size}_stud" if rules.solvable else _NAMES[rules.variant]
    name += "_3" * (rules.solvable and rules.num_players == 3)
    return {
        "name": f"{name}{suffix}_v{ENV_VERSION}",
        "render_modes": list(MODES),
        "render_fps": FRAMES_A_SECOND,
    }


def hand_seed(seed: int) -> int:
    """Gymnasium's seeds may be of any size, and a hand's has 64 bits."""
    if isinstance(seed, int) and seed > MAX_SEED:
        return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
    return checked_seed(seed)


def step_limit(name: str, steps: int | None) -> int:
    """None and -1 both mean that there is none, as they do in Gymnasium."""
    return sys.maxsize if steps in (None, -1) else whole_number(name, steps, 1, sys.maxsize)


def vector_space(layout: Fields) -> spaces.Box:
    return spaces.Box(np.zeros_like(layout.high), layout.high, dtype=layout.dtype.type)


def observation_space(layout: Fields, text: bool = False) -> Any:
    mask = spaces.Box(0, 1, (len(Action),), np.int8)
    seen = Prompts() if text else vector_space(layout)
    return spaces.Dict({"observation": seen, "action_mask": mask})


def action_space(text: bool = False) -> Any:
    return Replies() if text else spaces.Discrete(len(Action))


def form_of(observation: TextOrForm) -> Form:
    """The vector that an environment's observations are, or are made from."""
    refuse_unknown("observation", [observation], (*get_args(Form), "text"))
    return "compact" if observation == "text" else observation


class Dealer:
    """Deals an environment's hands.

    A seed starts a run of them, as at table 0 of a `BatchEnv`, and unseeded resets go on through
    it. Before any seed, or once the environment is given a generator, they draw on that.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._next_seed = 0
        self._run: np.random.Generator | None = None

    def deal(
        self, generator: np.random.Generator, seed: int | None, options: dict[str, Any] | None
    ) -> Hand:
        rules, staged = self.rules, dict(options or {})
        if staged:
            staged.pop(CHECKER_OPTION, None)
            refuse_unknown("reset option", staged, RESET_OPTIONS)
            if "stacks" in staged:
                rules = replace(rules, stacks=staged.pop("stacks"))
        first = self.seed_for(generator, seed)
        hand = Hand(rules, first, **staged)
        self.follow(first)
        return hand

    def seed_for(self, generator: np.random.Generator, seed: int | None) -> int:
        if seed is not None:
            return hand_seed(seed)
        return self._next_seed if generator is self._run else int(fresh_seeds(generator, 1)[0])

    def follow(self, seed: int) -> None:
        """The run goes on from the hand with this seed."""
        self._next_seed = (seed + _HAND_STRIDE) & MAX_SEED

    def start_run(self, generator: np.random.Generator) -> None:
        """The run lasts as long as the environment keeps the generator that its seed made."""
        self._run = generator


class ForfeitWarning:
    """Warns the first time that an environment is sent a masked-out action."""

    given = False

    def give(self) -> None:
        if not self.given:
            self.given = True
            warnings.warn(
                "an action outside the action mask forfeits the hand; "
                "info['illegal_action'] flags this one and any more",
                stacklevel=4,
            )


def act_or_forfeit(play: Hand | Match, action: int, warning: ForfeitWarning) -> bool:
    """Returns whether a `checked_action` was masked out. A hand that is over ignores it."""
    try:
        play.act(action)
        return False
    except IllegalActionError:
        if play.actor is None:
            return False
    warning.give()
    play.forfeit()
    return True
