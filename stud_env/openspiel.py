"""Our games in OpenSpiel, and policies carried either way. Importing this registers the games."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from stud_env.cards import NAMES
from stud_env.engine.dealing import may_repeat, visible_slots
from stud_env.engine.state import DOOR_SLOT, NOBODY, NUM_ACTIONS, RIVER_SLOT, SLOTS
from stud_env.envs import GAMES
from stud_env.hand import Hand
from stud_env.meter import METER
from stud_env.native.records import Array
from stud_env.native.sets import has
from stud_env.observation import Layout, decode
from stud_env.policies.loading import Agent, compact_policy
from stud_env.policies.protocol import ask
from stud_env.rules import MAX_SEATS, Action, Rules, whole_number

try:
    import pyspiel
    from open_spiel.python.policy import Policy as SpielPolicy
except ImportError as error:
    raise ImportError('this needs the openspiel extra: pip install ".[openspiel]"') from error

Place = tuple[int, int]  # of a card: its slot, and its seat or NOBODY for the common card

OPTIONS = ["ante", "small_bet", "max_raises"]
OPTIONS += ["open_pair_big_bet", "fold_without_bet", "reshuffle_muck"]
FOLLOWING = "bring_in", "big_bet", "stacks", "num_players"  # as 0: from the small bet, or `players`


class Position(NamedTuple):
    """The engine deals a street at once, so it is asked which cards are due, and then told them."""

    rules: Rules
    cards: dict[Place, int]
    actions: tuple[int, ...]
    hand: Hand
    """Cards that chance has yet to choose are stand-ins."""
    due: list[Place]
    settled: Hand | None
    """The last hand that had no stand-ins."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # it never changes

    @classmethod
    def after(
        cls, rules: Rules, cards: dict[Place, int], actions: tuple[int, ...], settled: Hand | None
    ) -> Self:
        slots = range(DOOR_SLOT - rules.hole_cards, rules.last_street)
        names = {place: NAMES[card] for place, card in cards.items()}
        hands = [[names.get((s, seat), "??") for s in slots] for seat in range(rules.num_players)]
        hand = Hand(rules, 0, cards=hands, common_card=names.get((RIVER_SLOT, NOBODY)))
        for action in actions:
            hand.act(action)
        METER.replayed(len(actions))
        return cls.at(hand, cards, actions, settled)

    @classmethod
    def at(
        cls, hand: Hand, cards: dict[Place, int], actions: tuple[int, ...], settled: Hand | None
    ) -> Self:
        due = [place for place in places_in(hand) if place not in cards]
        due = [place for place in due if place[0] <= max(due[0][0], DOOR_SLOT)]  # one street
        return cls(hand.rules, cards, actions, hand, due, settled if due else hand)

    def deal(self, card: int) -> Self:
        if card not in self.deck():
            raise ValueError(f"card {card} is not in the deck")
        cards = self.cards | {self.due[0]: card}
        if self.due[1:]:
            return self._replace(cards=cards, due=self.due[1:])
        return self.after(self.rules, cards, self.actions, self.settled)

    def act(self, action: int) -> Self:
        hand = self.hand.clone()
        hand.act(action)
        return self.at(hand, self.cards, (*self.actions, action), self.settled)

    def deck(self) -> list[int]:
        slot, seat = self.due[0]
        table, dealt = self.hand.table, self.cards.items()
        gone = {card for (_, s), card in dealt if seat < 0 or not may_repeat(table, seat, slot, s)}
        deck = map(NAMES.index, self.rules.deck)
        return [card for card in deck if card not in gone]

    def seen_by(self, viewer: int) -> set[Place]:
        """The places whose cards a seat has seen, or with NOBODY, those that all have seen."""
        table = self.hand.clone().table
        if self.due:
            table.shown = 0  # any showdown was among stand-ins
        slots = [visible_slots(table, seat, viewer) for seat in range(self.rules.num_players)]
        return {(s, seat) for s, seat in self.cards if seat == NOBODY or has(slots[seat], s)}

    def told_to(self, viewer: int | None) -> str:
        """All that a seat, or NOBODY, has seen and heard; or with None, all that has happened."""
        hands = [list[str]() for _ in range(self.rules.num_players + 1)]
        seen = self.cards if viewer is None else self.seen_by(viewer)
        for place, card in self.cards.items():
            hands[place[1]].append(NAMES[card] if place in seen else "??")
        cards = " | ".join(" ".join(hand) for hand in hands if hand)
        return f"{cards} : {' '.join(Action(action).name.lower() for action in self.actions)}"


def places_in(hand: Hand) -> list[Place]:
    """Of the cards dealt, in the order that they came."""
    held = hand.table.held.tolist()[: hand.rules.num_players]
    places = [(s, seat) for s in range(SLOTS) for seat, own in enumerate(held) if has(own, s)]
    return places + [(RIVER_SLOT, NOBODY)] * bool(hand.table.has_common_card)


class StudGame(pyspiel.Game):  # type: ignore[misc]
    kind: Any
    fixed: dict[str, Any]

    def __init__(self, parameters: dict[str, Any] | None = None) -> None:
        parameters = parameters or {}
        given = {k: v for k, v in parameters.items() if v or k not in FOLLOWING}
        usual = self.fixed.get("num_players", 2)
        players = given.pop("players", usual)
        if given.setdefault("num_players", players) != players != usual:
            raise ValueError(f"players is {players}, but num_players is {given['num_players']}")
        self.rules = rules = Rules.of(**self.fixed | given)
        seats, most = rules.num_players, min(Layout.of(rules).scale, max(rules.starting_stacks))
        info = pyspiel.GameInfo(
            num_distinct_actions=NUM_ACTIONS,
            max_chance_outcomes=52,
            num_players=seats,
            min_utility=-most / rules.small_bet,
            max_utility=most * (seats - 1) / rules.small_bet,
            utility_sum=0.0,
            max_game_length=(rules.last_street - 2) * (rules.max_raises + 3) * seats,
        )
        super().__init__(self.kind, info, parameters | {"players": seats})

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self.kind.short_name, self.get_parameters())

    def max_chance_nodes_in_history(self) -> int:
        return SLOTS * self.rules.num_players

    def new_initial_state(self) -> "StudState":
        return StudState(self)

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer | None":
        """For what one seat knows, or its public or its private part. Other kinds give None."""
        if parameters:
            raise ValueError(f"an observation has no parameters, not {parameters}")
        if kind is None:
            return Observer(self.rules, public=True, private=True)
        if kind.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS:
            return None
        private = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        return Observer(self.rules, kind.public_info, private)

    def state_of(self, hand: Hand) -> "StudState":
        """The state in which one of our hands is."""
        state, table = self.new_initial_state(), hand.table
        actions = [move.action for move in reversed(hand.history)]
        while state.position.due or actions:
            if not state.position.due:
                state.apply_action(actions.pop())
                METER.replayed(1)
                continue
            slot, seat = state.position.due[0]
            state.apply_action(int(table.common_card if seat < 0 else table.cards[seat, slot]))
        return state


class StudState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: StudGame) -> None:
        super().__init__(game)
        self.position = _opening(game.rules)

    def current_player(self) -> Any:
        if self.position.due:
            return pyspiel.PlayerId.CHANCE
        actor = self.position.hand.actor
        return pyspiel.PlayerId.TERMINAL if actor is None else actor

    def _legal_actions(self, player: int) -> list[int]:
        return list(map(int, self.position.hand.legal_actions()))

    def chance_outcomes(self) -> list[tuple[int, float]]:
        deck = self.position.deck()
        return [(card, 1 / len(deck)) for card in deck]

    def _apply_action(self, action: int) -> None:
        position = self.position
        self.position = position.deal(action) if position.due else position.act(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return NAMES[action] if player == pyspiel.PlayerId.CHANCE else Action(action).name.lower()

    def is_terminal(self) -> bool:
        return not self.position.due and self.position.hand.done

    def returns(self) -> list[float]:
        rules, payoffs = self.position.rules, self.is_terminal() and self.position.hand.payoffs
        return [chips / rules.small_bet for chips in payoffs or [0] * rules.num_players]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "StudState":
        if self.position.due:
            raise ValueError("a state is resampled between deals, not at a chance node")
        hand = self.position.hand.resample(player, int(sampler() * 2**53))
        state: StudState = self.get_game().state_of(hand)
        return state

    def __str__(self) -> str:
        return self.position.told_to(None)


class Observer:
    """Both parts together have a tensor: our own observation, which has perfect recall."""

    def __init__(self, rules: Rules, public: bool, private: bool) -> None:
        self.public, self.private = public, private
        self.tensor = np.zeros(Layout.of(rules).size, np.float32) if public and private else None
        self.dict = {} if self.tensor is None else {"observation": self.tensor}

    def set_from(self, state: StudState, player: int) -> None:
        if self.tensor is not None:
            hand = state.position.settled
            self.tensor[:] = 0 if hand is None else hand.observe(player)["observation"]

    def string_from(self, state: StudState, player: int) -> str:
        position = state.position
        if not self.private:
            return position.told_to(NOBODY) if self.public else ""
        whole_number("player", player, 0, position.rules.num_players - 1)
        if self.public:
            return f"seat {player} sees {position.told_to(player)}"
        own = sorted(position.seen_by(player) - position.seen_by(NOBODY))
        return f"seat {player} holds {' '.join(NAMES[position.cards[place]] for place in own)}"


class ToOpenSpiel(SpielPolicy):  # type: ignore[misc]
    def __init__(self, agent: Agent, game: StudGame) -> None:
        super().__init__(game, list(range(game.num_players())))
        self.policy = compact_policy(agent, game.rules)

    def action_probabilities(
        self, state: StudState, player_id: int | None = None
    ) -> dict[int, float]:
        seen = state.position.hand.observe(state.current_player())
        (answer,) = ask(self.policy, seen["observation"][None], seen["action_mask"][None])
        return {action: float(answer[action]) for action in state.legal_actions()}


class FromOpenSpiel:
    def __init__(self, policy: Any, game: StudGame) -> None:
        self.policy, self.game, self.rules = policy, game, game.rules
        self.__name__ = type(policy).__name__
        self.memoryless = getattr(policy, "memoryless", False)

    def for_rules(self, rules: Rules) -> Self:
        raise ValueError(f"{self.__name__} plays {self.rules}, not {rules}")

    def __call__(self, observations: Array, masks: Array) -> Array:
        places: dict[bytes, int] = {}
        rows = [places.setdefault(seen.tobytes(), row) for row, seen in enumerate(observations)]
        answers = np.zeros(masks.shape)
        for row in places.values():
            view = decode(observations[row], self.rules)
            # The cards that the seat cannot see are drawn at random, so the policy learns none.
            hand = Hand(self.rules, 0, cards=view.cards, common_card=view.common_card)
            for _, _, action in view.history:
                hand.act(action)
            METER.replayed(len(view.history))
            for action, chance in self.policy.action_probabilities(
                self.game.state_of(hand)
            ).items():
                answers[row, action] = chance
        return np.asarray(answers[rows])


def to_openspiel(agent: Agent, game: StudGame) -> ToOpenSpiel:
    """Any of our agents, as an OpenSpiel policy for one of these games."""
    return ToOpenSpiel(agent, game)


def from_openspiel(policy: Any, game: StudGame | None = None) -> FromOpenSpiel:
    """An OpenSpiel policy as one of ours. Give its game, unless it keeps that as `game`."""
    game = getattr(policy, "game", None) if game is None else game
    if not isinstance(game, StudGame):
        raise ValueError(f"give the stud game that the policy plays, not {game!r}")
    return FromOpenSpiel(policy, game)


@lru_cache(maxsize=64)
def _opening(rules: Rules) -> Position:
    return Position.after(rules, {}, (), None)


def _load(name: str, parameters: dict[str, Any]) -> Any:
    return pyspiel.load_game(name, parameters)


def _register(name: str, fixed: dict[str, Any]) -> None:
    usual, kinds = Rules(**fixed), pyspiel.GameType
    kind = kinds(
        short_name=name,
        long_name=name.replace("_", " ").title(),
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=2 + usual.micro_game if usual.solvable else MAX_SEATS,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={option: getattr(usual, option) for option in OPTIONS}
        | dict.fromkeys(FOLLOWING, 0)
        | {"players": usual.num_players},
    )
    pyspiel.register_game(kind, type(name, (StudGame,), {"kind": kind, "fixed": fixed}))


for _, _name, _fixed in GAMES:
    _register(_name, _fixed)
