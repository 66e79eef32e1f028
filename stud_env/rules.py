"""The actions, and the options that define a game."""

from collections.abc import Iterable, Sequence
from dataclasses import InitVar, dataclass, fields, replace
from difflib import get_close_matches
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, Self, get_args

Variant = Literal["high", "razz", "hilo"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)

ENV_VERSION = 0  # the -v of every id: bump it when rules, observations or rewards change
MAX_SEATS = 8
MAX_RAISES = 6
MAX_CHIPS = 10**12

_DERIVED: Any = None  # follows from the small bet unless given
_VARIANT_NAMES = {"high": "stud high", "razz": "razz", "hilo": "stud hi-lo"}


class Action(IntEnum):
    """The seven actions. A mask has an entry for each, in this order."""

    FOLD = 0
    """Give up the hand."""
    CHECK_CALL = 1
    """Match the bet, or pass if there is none."""
    BRING_IN = 2
    """Make the small forced bet that opens third street."""
    COMPLETE = 3
    """Make a bring-in, or a short all-in bet, up to a full bet."""
    SMALL_BET = 4
    """Bet or raise by the small bet."""
    BIG_BET = 5
    """Bet or raise by the big bet."""
    DECLARE_ALL_IN = 6
    """After one's last card was exposed by accident: stay in, and bet no more."""


class IllegalActionError(ValueError):
    """The rules do not allow this action now. Nothing has changed."""


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int, or an error that names it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def refuse_unknown(kind: str, given: Iterable[str], known: Iterable[str]) -> None:
    """Raise for the first of `given` that is not `known`, suggesting what was meant."""
    known = list(known)
    for name in given:
        if name not in known:
            close = get_close_matches(str(name), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
            raise ValueError(f"unknown {kind} {name!r}; {hint}")


class Deal(NamedTuple):
    """The deck, and the cards that each player gets from it."""

    size: str
    ranks: str
    suits: str
    hole_cards: int
    """Dealt down on third street, before the door card."""
    last_street: int
    river: int
    """The street whose card comes down, if the hand lasts so long."""
    open_pair_big_bet: bool = True
    """Unless the rules say otherwise."""


FULL_DEAL = Deal("full", "23456789TJQKA", "cdhs", 2, 7, 7)
SMALL_DEALS = {  # by the field of Rules that chooses each
    "micro_game": Deal("micro", "QKA", "hs", 0, 4, 4),
    "mini_game": Deal("mini", "JQKA", "hs", 1, 4, 7),
    "midi_game": Deal("midi", "TJQKA", "hs", 1, 5, 5, open_pair_big_bet=False),
}
THREE_HANDED_MICRO = SMALL_DEALS["micro_game"]._replace(ranks="JQKA")  # so that cards stay unseen


def small_game(field: str, seats: int = 2) -> dict[str, Any]:
    """The fields of Rules that make a small game as it is usually played."""
    raises = 0 if seats == 3 else 1  # with three seats, one raise makes the tree six times as large
    open_pair = SMALL_DEALS[field].open_pair_big_bet
    return {field: True, "max_raises": raises, "open_pair_big_bet": open_pair}


class Game(NamedTuple):
    """The part of the rules that stays the same whatever the stakes and stacks."""

    num_players: int
    variant: Variant
    size: str
    max_raises: int
    open_pair_big_bet: bool


class Stakes(NamedTuple):
    ante: int
    bring_in: int
    small_bet: int
    big_bet: int


class _Derived(int):
    """An amount that nobody gave. Unlike a plain int, it can be known again by its identity."""


@dataclass(frozen=True)
class Rules:
    """A game of stud. Amounts are whole chips.

    >>> rules = Rules(num_players=3, small_bet=10)
    >>> rules.bring_in, rules.big_bet, rules.starting_stacks
    (5, 20, (500, 500, 500))
    >>> print(rules)
    3-handed stud high, ante 1, bring-in 5, bets 10/20, stacks 500
    """

    num_players: int = 2
    """Two to eight."""
    variant: Variant = "high"
    """Stud high, razz, or hi-lo eight or better."""
    ante: int = 1
    """What every seat pays before the deal."""
    small_bet: int = 4
    """The bet on third and fourth street, and the unit of reward."""
    bring_in: int = _DERIVED
    """Half the small bet unless given."""
    big_bet: int = _DERIVED
    """Twice the small bet unless given."""
    stacks: int | Sequence[int] = _DERIVED
    """One for all, or one per seat. 50 small bets unless given."""
    max_raises: int = 3
    """Raises allowed after the bet on each street, up to six."""
    open_pair_big_bet: bool = True
    """A pair showing on fourth street opens the big bet (stud high only)."""
    fold_without_bet: bool = False
    """A player who could check may fold."""
    reshuffle_muck: bool = True
    """Discards are shuffled back in when the river runs short."""
    tournament: bool = False
    """An exposed hole card is a misdeal."""
    exposed_card_rate: float = 0.0
    """The chance that a down card is dealt face up."""
    off_table_rate: float = 0.0
    """The chance that a card is dealt off the table."""
    absence_rate: float = 0.0
    """The chance that a player misses the hand."""
    mini_game: bool = False
    """Eight cards, one hole card and two streets: see `Rules.mini`."""
    micro_game: bool = False
    """Six cards, a door card and a river: see `Rules.micro`."""
    midi_game: bool = False
    """Ten cards and three streets: see `Rules.midi`."""
    _derived: InitVar[tuple[int, ...]] = ()
    """What followed from the small bet. `dataclasses.replace` hands it on, so it follows again."""

    def __post_init__(self, _derived: tuple[int, ...]) -> None:
        def settle(name: str, low: int, high: int, default: int | None = None) -> None:
            value = getattr(self, name)
            if default is None or not (value is None or any(value is old for old in _derived)):
                value = whole_number(name, value, low, high)
            else:
                value = _Derived(whole_number(name, default, low, high))
                object.__setattr__(self, "_derived", (*vars(self).get("_derived", ()), value))
            object.__setattr__(self, name, value)

        refuse_unknown("variant", [self.variant], VARIANTS)
        settle("num_players", 2, MAX_SEATS)
        settle("max_raises", 0, MAX_RAISES)
        settle("ante", 0, MAX_CHIPS)
        settle("small_bet", 2, MAX_CHIPS)
        settle("bring_in", 1, MAX_CHIPS, default=self.small_bet // 2)
        settle("big_bet", 1, MAX_CHIPS, default=2 * self.small_bet)
        self._check_stakes()
        if isinstance(self.stacks, Iterable) and not isinstance(self.stacks, str):
            stacks = tuple(whole_number("each of stacks", s, 1, MAX_CHIPS) for s in self.stacks)
            if len(stacks) != self.num_players:
                raise ValueError(f"stacks has {len(stacks)} entries for {self.num_players} seats")
            object.__setattr__(self, "stacks", stacks)
        else:
            settle("stacks", 1, MAX_CHIPS, default=50 * self.small_bet)
        self._check_options()
        # Of numbers alone, whose hashes are the same in the process that unpickles it.
        object.__setattr__(self, "_hash", hash((self.num_players, self.stakes, self.stacks)))

    def __hash__(self) -> int:
        """Kept, because the rules are the key of several caches in every one-row call."""
        return self._hash  # type: ignore[attr-defined,no-any-return]

    def _check_stakes(self) -> None:
        if self.bring_in >= self.small_bet:
            raise ValueError(f"bring_in {self.bring_in} must be below small_bet {self.small_bet}")
        if self.big_bet <= self.small_bet:
            raise ValueError(f"big_bet {self.big_bet} must be above small_bet {self.small_bet}")

    def _check_options(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is bool and value not in (True, False):
                raise ValueError(f"{field.name} must be True or False, not {value!r}")
            if field.type is float and not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise ValueError(f"{field.name} must be a probability from 0 to 1, not {value!r}")
        if sum(getattr(self, name) for name in SMALL_DEALS) > 1:
            raise ValueError(f"set at most one of {', '.join(SMALL_DEALS)}")
        seats, most = ("two- or three-handed", 3) if self.micro_game else ("heads-up", 2)
        if self.solvable and (self.num_players > most or self.variant != "high" or self.untidy):
            size = self.deal.size
            raise ValueError(f"the {size} game is {seats} stud high, without irregularities")

    def __str__(self) -> str:
        seats = "heads-up" if self.num_players == 2 else f"{self.num_players}-handed"
        name = f"{seats} {_VARIANT_NAMES[self.variant]}"
        if self.solvable:
            name = f"{seats} " * (self.num_players > 2) + f"{self.deal.size} stud"
        stacks = [self.stacks] if isinstance(self.stacks, int) else self.stacks
        usual = Rules.named(
            **{field: getattr(self, field) for field in ("num_players", *SMALL_DEALS)}
        )
        said = ("num_players", "variant", "stacks", *Stakes._fields)
        options = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in said}
        return ", ".join(
            [
                f"{name}, ante {self.ante}, bring-in {self.bring_in}",
                f"bets {self.small_bet}/{self.big_bet}, stacks {'/'.join(map(str, stacks))}",
                *(f"{key} = {v}" for key, v in options.items() if v != getattr(usual, key)),
            ]
        )

    @classmethod
    def of(cls, rules: Self | None = None, **options: Any) -> Self:
        """The rules that an environment's arguments name: a `Rules`, or its fields."""
        cls.checked_fields(options)
        if rules is None:
            return cls(**options)
        if not isinstance(rules, cls):
            raise TypeError(f"rules must be a Rules, not {rules!r}")
        if options:
            raise ValueError(f"give rules or its fields, not both: got {', '.join(options)} too")
        return rules

    @classmethod
    def checked_fields(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Return the options, or raise a ValueError for one that is no field of `Rules`."""
        refuse_unknown("option", options, (field.name for field in fields(cls)))
        return options

    @classmethod
    def named(cls, **options: Any) -> Self:
        """The rules that a config or flags name, where a small game brings its own defaults."""
        chosen = next(filter(options.get, SMALL_DEALS), None)
        usual = small_game(chosen, options.get("num_players", 2)) if chosen else {}
        return cls.of(**usual | options)

    @classmethod
    def card_room(cls, **options: Any) -> Self:
        """A live game: dealers slip, players wander off, and anyone may fold without a bet."""
        rates = {"exposed_card_rate": 0.002, "off_table_rate": 0.0005, "absence_rate": 0.01}
        return cls.of(**{"fold_without_bet": True, **rates, **options})

    @classmethod
    def mini(cls, **options: Any) -> Self:
        """A solvable heads-up stud: jack to ace in two suits, one hole card, two streets."""
        return cls.named(**{"mini_game": True} | options)

    @classmethod
    def micro(cls, **options: Any) -> Self:
        """The smallest: queen to ace in two suits, a door card, and then a river dealt down.

        With `num_players=3`, the jacks are in the deck too, and a bet cannot be raised.
        """
        return cls.named(**{"micro_game": True} | options)

    @classmethod
    def midi(cls, **options: Any) -> Self:
        """The largest that can be solved: ten to ace in two suits, and a big-bet river on fifth."""
        return cls.named(**{"midi_game": True} | options)

    @property
    def game(self) -> Game:
        """The seats, variant, deck and betting limits: what stays the same at any stakes."""
        open_pair = self.open_pair_big_bet and self.variant == "high"
        return Game(self.num_players, self.variant, self.deal.size, self.max_raises, open_pair)

    @property
    def stakes(self) -> Stakes:
        """The ante, bring-in, small bet and big bet, in chips."""
        return Stakes(self.ante, self.bring_in, self.small_bet, self.big_bet)

    def differences(self, other: "Rules", *, stakes: bool = True) -> list[str]:
        """What would be wrong for an agent of these rules at the other table.

        Stacks, the size of a chip and irregularities are never among them.

        >>> Rules().differences(Rules(ante=2, small_bet=8, max_raises=4))
        ['max_raises = 3, not 4']
        """
        ours, theirs = (rules._terms(stakes) for rules in (self, other))
        if self.variant != other.variant:
            del ours["open_pair_big_bet"]  # it follows from the variant
        return [f"{k} = {v}, not {theirs[k]}" for k, v in ours.items() if v != theirs[k]]

    def _terms(self, stakes: bool) -> dict[str, Any]:
        amounts = self.stakes._asdict() if stakes else {}
        ratios = {f"{k} / small_bet": Fraction(v, self.small_bet) for k, v in amounts.items()}
        return self.game._asdict() | ratios

    @property
    def starting_stacks(self) -> tuple[int, ...]:
        """Each seat's chips before the ante."""
        if isinstance(self.stacks, int):
            return (self.stacks,) * self.num_players
        return tuple(self.stacks)

    @property
    def untidy(self) -> bool:
        """Whether irregularities happen by chance."""
        return bool(self.exposed_card_rate or self.off_table_rate or self.absence_rate)

    def without_irregularities(self) -> Self:
        """The same game, with none that happen by chance."""
        rates: dict[str, Any] = {"exposed_card_rate": 0, "off_table_rate": 0, "absence_rate": 0}
        return replace(self, **rates) if self.untidy else self

    @cached_property
    def deal(self) -> Deal:
        """The deck and the streets. Nothing else reads the three flags that choose them."""
        if self.micro_game and self.num_players == 3:
            return THREE_HANDED_MICRO
        return next((deal for name, deal in SMALL_DEALS.items() if getattr(self, name)), FULL_DEAL)

    @property
    def solvable(self) -> bool:
        """Whether this is a small game, whose whole tree can be walked."""
        return self.deal != FULL_DEAL

    @property
    def last_street(self) -> int:
        """7 in the full game. Streets are numbered from 3, by the cards that a hand then has."""
        return self.deal.last_street

    @property
    def hole_cards(self) -> int:
        """How many cards each seat is dealt face down at the start."""
        return self.deal.hole_cards

    @property
    def ranks(self) -> str:
        """The deck's ranks, a letter each, from the lowest."""
        return self.deal.ranks

    @property
    def suits(self) -> str:
        """The deck's suits, a letter each, from the lowest."""
        return self.deal.suits

    @property
    def deck(self) -> list[str]:
        """The cards' names, from the lowest."""
        return [rank + suit for rank in self.ranks for suit in self.suits]
