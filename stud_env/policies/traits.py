"""All that the program may know of a policy, as one type, and the adapter that gives it that."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, cast

from stud_env.native.records import Array
from stud_env.observation import Form, to_compact, to_counts, to_one_hot
from stud_env.policies.protocol import Policy, ask, check_masks
from stud_env.rules import Rules


class OtherGameError(ValueError):
    """An agent is sound, but was made for another game."""


class CompactPolicy(ABC):
    """A Policy that works on compact observations. Calling it takes any form."""

    rules: Rules
    """The game that it plays. It is seated in no other, unless `for_rules` allows that."""
    observation: Form = "compact"
    """The form that it is to be given."""
    replies: Mapping[str, int] | None = None
    """For a player of text, the counts of its replies, which an evaluation reports."""
    ignores_order = False
    """Whether it plays its down cards alike in any order. Then fewer holdings are asked about."""
    ignores_suits = False
    """Whether it plays alike whatever the suits are called. Then fewer boards are walked."""
    memoryless = False
    """Whether it keeps nothing from one call to the next. Only then may it meet a deal twice."""
    cheap = False
    """Whether it may be asked about millions of decisions that it never faced, to score it."""

    @abstractmethod
    def play(self, compact: Array, masks: Array) -> Array:
        """[n, 7] action probabilities, for [n, values] compact observations and [n, 7] masks."""

    def choose(self, compact: Array, masks: Array) -> Array:
        """What `play_out` acts by: `play`'s answer, checked. A subclass may forfeit a hand here,
        by certainty of a masked-out action."""
        return ask(self.play, compact, masks)

    def __call__(self, observations: Array, masks: Array) -> Array:
        check_masks(observations, masks)
        return self.play(to_compact(observations, self.rules), masks)

    @property
    def blueprint(self) -> "CompactPolicy":
        """For a policy that searches from sixth street, the fast one that it plays as before."""
        return self

    def for_rules(self, rules: Rules) -> "CompactPolicy":
        """The policy to seat under other rules, or a ValueError that says why there is none."""
        check_game(name_of_policy(self), self.rules.differences(rules))
        return self


class Adapter(CompactPolicy):
    """Any other Policy at one table. It has the traits that the policy declares as attributes."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        def trait(name: str, usual: Any) -> Any:
            return getattr(policy, name, usual)

        self.policy, self.rules, self.__name__ = policy, rules, name_of_policy(policy)
        self.ignores_order = bool(trait("ignores_order", False))
        self._form = str(trait("observation", "one_hot"))
        self.ignores_suits = bool(trait("ignores_suits", self._form == "counts"))
        self.memoryless, self.cheap = bool(trait("memoryless", False)), bool(trait("cheap", False))
        self.replies = policy.replies if isinstance(policy, CompactPolicy) else None
        blueprint = trait("blueprint", policy)
        self._blueprint = None if blueprint is policy else adapted(blueprint, rules)
        self._own_rules = rules_of_policy(policy) or rules
        self._same_chips = self._own_rules.stakes == rules.stakes

    def play(self, compact: Array, masks: Array) -> Array:
        if self._form == "counts":
            return self.policy(to_counts(compact, self.rules), masks)
        if self._form == "compact" and self._same_chips:
            return self.policy(compact, masks)
        vectors = to_one_hot(compact, self.rules)  # whose chips are scaled, and so fit any stakes
        seen = to_compact(vectors, self._own_rules) if self._form == "compact" else vectors
        return self.policy(seen, masks)

    @property
    def blueprint(self) -> CompactPolicy:
        return self._blueprint or self

    def for_rules(self, rules: Rules) -> CompactPolicy:
        return adapted(self.policy, rules)


def rules_of_policy(policy: Policy) -> Rules | None:
    rules = getattr(policy, "rules", None)
    return rules if isinstance(rules, Rules) else None


def name_of_policy(policy: object) -> str:
    return str(getattr(policy, "__name__", type(policy).__name__))


def check_game(agent: str, differences: list[str]) -> None:
    if differences:
        raise OtherGameError(
            f"the agent {agent} was made for other rules: {'; '.join(differences)}"
        )


def fitted(policy: Policy, rules: Rules) -> Policy:
    """The policy to seat at this table, or an error if it is of another game."""
    own = rules_of_policy(policy)
    if own is None or own == rules:
        return policy
    if hasattr(policy, "for_rules"):
        return cast(Policy, policy.for_rules(rules))
    check_game(name_of_policy(policy), own.differences(rules))
    return policy


def adapted(policy: Policy, rules: Rules) -> CompactPolicy:
    """The same, as one that takes this table's compact observations."""
    policy = fitted(policy, rules)
    if isinstance(policy, CompactPolicy) and policy.rules.stakes == rules.stakes:
        return policy
    return Adapter(policy, rules)
