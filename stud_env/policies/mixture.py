"""Several policies as one, of which a single member plays each hand throughout."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from stud_env.engine.chance import FOR_MEMBER
from stud_env.native.records import Array
from stud_env.policies.protocol import Policy, ask
from stud_env.policies.recall import earlier_decisions
from stud_env.policies.traits import CompactPolicy, adapted
from stud_env.rules import Rules
from stud_env.tables import Tables


class Mixture(CompactPolicy):
    """The Policy of a `Pool`.

    A Policy sees only an observation, so this one cannot remember which member it drew. It weighs
    each by its chance of having played the hand so far as the seat has. By Kuhn's theorem, every
    hand is then exactly as likely as if one member had been drawn at the deal.
    """

    def __init__(self, members: Sequence[Policy], weights: Array, rules: Rules, name: str) -> None:
        self.members = [adapted(member, rules) for member in members]
        self.weights, self.rules, self.__name__ = weights, rules, name
        for trait in "ignores_order", "ignores_suits", "memoryless", "cheap":
            setattr(self, trait, all(getattr(member, trait) for member in self.members))

    @property
    def replies(self) -> Mapping[str, int] | None:  # type: ignore[override]
        totals = Counter[str]()
        for member in {id(member.replies): member for member in self.members}.values():
            totals.update(member.replies or {})
        return totals or None

    @cached_property
    def blueprint(self) -> CompactPolicy:
        blueprints = [member.blueprint for member in self.members]
        if all(member.blueprint is member for member in self.members):
            return self
        return Mixture(blueprints, self.weights, self.rules, self.__name__)

    def for_rules(self, rules: Rules) -> "Mixture":
        return Mixture(self.members, self.weights, rules, self.__name__)

    def play(self, compact: Array, masks: Array) -> Array:
        if self.replies is not None:
            raise ValueError(
                f"{self.__name__} has a player of text, and outside a match it would be asked "
                f"about decisions that it never faced"
            )
        answers, total = np.zeros(masks.shape), np.zeros((len(masks), 1))
        for member, odds in zip(self.members, self._odds(compact), strict=True):
            if len(rows := np.flatnonzero(odds)):
                answers[rows] += odds[rows, None] * ask(member.play, compact[rows], masks[rows])
                total[rows] += odds[rows, None]
        return answers / total

    def _odds(self, compact: Array) -> Array:
        """[members, rows]: that each member is the one playing. If none can be, it may be any."""
        earlier = earlier_decisions(compact, self.rules)
        odds = np.repeat(self.weights[:, None], len(compact), axis=1)
        if len(earlier.rows):
            keys = earlier.compact.view(f"V{compact.shape[1]}")[:, 0]
            _, distinct, which = np.unique(keys, return_index=True, return_inverse=True)
            for member, own in zip(self.members, odds, strict=True):
                plays = ask(member.play, earlier.compact[distinct], earlier.masks[distinct])
                np.multiply.at(own, earlier.rows, plays[which, earlier.actions])
        return np.where(odds.any(axis=0), odds, self.weights[:, None])


def with_members_drawn(
    tables: Tables, policies: Sequence[CompactPolicy], seating: Array
) -> tuple[list[CompactPolicy], Array]:
    """The policies and seating for `play_out`, with a member in each seat that a Mixture has.

    This is quicker than the Mixture, and asks a member only about its own hands. The hand's seed
    decides the draw, so it is for hands that these policies play from the deal.
    """
    seated = list(policies)
    for number, policy in enumerate(seated):  # which goes on to any members that are mixtures
        if isinstance(policy, Mixture):
            indices, seats = np.nonzero(seating == number)
            rolls = tables.roll(indices, FOR_MEMBER, seats + number * seating.shape[1])
            members = policy.weights.cumsum()[:-1].searchsorted(rolls, "right")
            seating = seating.copy()
            seating[indices, seats] = len(seated) + members
            seated += policy.members
    return seated, seating
