"""The policy that a network makes. A stored one plays without torch, which is slow to import."""

from copy import copy
from typing import TYPE_CHECKING, Any, Self, get_args

from stud_agents.features.features import Features, Version
from stud_agents.features.plain import PlainInputs, PlainVersion, inputs_of
from stud_agents.neural.frozen import FrozenNetwork
from stud_agents.table_mix import Coverage, misfits
from stud_env import Array, CompactPolicy, Policy, Rules
from stud_env.policies import Adapter, check_game, name_of
from stud_env.rules import refuse_unknown

if TYPE_CHECKING:
    from stud_agents.neural.networks import Network


class NetworkPolicy(CompactPolicy):
    """Plays by the softmax of a network's scores. It may play the tables of its `coverage` too."""

    kind = "network"
    memoryless = cheap = True

    def __init__(
        self,
        features: Features | PlainInputs,
        network: "Network | FrozenNetwork",
        coverage: Coverage | None = None,
    ) -> None:
        self.rules, self.features = features.rules, features
        self.network, self.coverage = network, coverage
        self.ignores_order = isinstance(features, Features)
        self.ignores_suits = self.ignores_order or features.version == "counts"

    @classmethod
    def within(cls, agent: Policy) -> "NetworkPolicy":
        """The agent itself, or a ValueError if one of our networks is not all that it plays by."""
        policy = agent.policy if isinstance(agent, Adapter) else agent
        if not isinstance(policy, NetworkPolicy):
            raise ValueError("it is not a single network")
        return policy

    @property
    def shape(self) -> dict[str, Any]:
        """The settings that make such a network."""
        version, (_, *hidden) = self.features.version, self.network.sizes
        if len(set(hidden)) > 1:
            raise ValueError("its hidden layers differ in width")
        plain = isinstance(self.features, PlainInputs)
        inputs = {"observation": version or "one_hot"} if plain else {"features": version}
        return inputs | {"width": hidden[0], "depth": len(hidden)}

    def snapshot(self) -> Self:
        """A copy that plays faster, and that further training leaves as it is."""
        policy = copy(self)
        policy.network = self.network.freeze()
        return policy

    def play(self, compact: Array, masks: Array) -> Array:
        """[n, 7] action probabilities, for compact observations and their masks."""
        return self.network.probabilities(*self.features(compact, masks))

    def for_rules(self, rules: Rules) -> Self:
        """The same network at another table, or a ValueError if it was not trained for that."""
        check_game(name_of(self), misfits(self.rules, rules, self.coverage))
        policy = copy(self)
        policy.rules, policy.features = rules, inputs_of(rules, self.features.version)
        return policy

    def content(self) -> dict[str, Any]:
        """What an agent's file holds."""
        network = {"sizes": self.network.sizes, "weights": self.network.state()}
        return network | {"features": self.features.version, "coverage": self.coverage}

    @classmethod
    def from_content(cls, rules: Rules, content: dict[str, Any]) -> Self:
        """The policy that `content` describes."""
        known = map(str, (*get_args(PlainVersion), *get_args(Version)))
        refuse_unknown("version of the features", [str(content["features"])], known)
        network = FrozenNetwork(list(content["weights"].values()))
        coverage = content["coverage"] and Coverage(*content["coverage"])
        return cls(inputs_of(rules, content["features"]), network, coverage)
