"""Checks the form of one hand's PHH fields, and counts its money in whole chips."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, Self

from stud_env.cards import parse_cards
from stud_env.engine.customs import Custom
from stud_env.engine.state import NOBODY
from stud_env.files import printable
from stud_env.history.errors import HistoryError, quoted
from stud_env.history.formats.phh_fields import (
    CODES,
    FORMAT,
    OPTIONS,
    RAKE,
    RIVER_CHOICES,
    swapped_heads_up,
)
from stud_env.irregularities import Irregularity
from stud_env.rules import MAX_CHIPS, MAX_SEATS, Action, Variant

Fields = Mapping[str, Any]

VARIANTS = {code: variant for variant, code in CODES.items()}
MAX_PLACES = 8
MAX_ACTIONS = 365  # that are bets, checks and folds; the engine's log holds no more

# Fixed, no or pot limit, then the game. A slip in one of our own codes is no other game.
_OTHER_GAME = re.compile(r"(?!F7|FR)[FNP][A-Z0-9/]{1,7}")
_PLAYER = re.compile(r"p[1-9]")
_AMOUNT = re.compile(r"(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?")
_IRREGULARITIES = {kind.__name__: kind for kind in Irregularity.__subclasses__()}


class Step(NamedTuple):
    """One of a history's actions."""

    verb: str
    """As PHH spells it, but "show" or "muck" for "sm", and empty for commentary."""
    seat: int = NOBODY
    cards: tuple[int, ...] = ()
    amount: float = 0


@dataclass(frozen=True)
class Record:
    variant: Variant
    chip: Decimal
    """What a chip is worth in the history's own amounts."""
    antes: list[int]
    ante_trimming: bool
    trimming_in_doubt: bool
    """PokerKit writes that antes were not trimmed, whichever way it played."""
    bring_in: int
    small_bet: int
    big_bet: int
    stacks: list[int]
    steps: list[Step]
    players: list[str]
    payoffs: list[float | None] | None
    """As `finishing_stacks` has them. None is unknown; a fraction is a pot divided exactly."""
    winnings: list[float] | None
    """What each seat collected."""
    rake: int | None
    """What the room kept, if the history says."""
    options: dict[str, Any] | None
    """Fields of `Rules`, in a hand that we wrote. Other hands show their options by their play."""
    customs: list[Custom]
    deals_to_dead_hands: bool
    irregularities: list[Irregularity]
    river_choices: list[Action]

    def money(self, chips: float) -> Decimal:
        return Decimal(int(chips) if chips % 1 == 0 else str(chips)) * self.chip

    def in_chips_of(self, size: int) -> Self:
        """The same hand played with larger chips, whose size must divide every wager."""
        return replace(
            self,
            chip=self.chip * size,
            antes=[ante // size for ante in self.antes],
            bring_in=self.bring_in // size,
            small_bet=self.small_bet // size,
            big_bet=self.big_bet // size,
            stacks=[-(-stack // size) for stack in self.stacks],
            steps=[step._replace(amount=step.amount // size) for step in self.steps],
        )


def read_code(hand: Fields) -> str:
    """PHH's name for the game."""
    code: str = _field(hand, "variant", "a string", _is_text).strip().upper()
    if code not in VARIANTS and not _OTHER_GAME.fullmatch(code):
        raise HistoryError(f"variant {quoted(code)} is no PHH game; stud is {', '.join(VARIANTS)}")
    return code


def read_record(hand: Fields) -> Record:
    code = read_code(hand)
    if code not in VARIANTS:
        raise HistoryError(f"variant {code} is not a stud game")
    own = _own_fields(hand)
    stacks = _list(hand, "starting_stacks", "amounts above 0", lambda s: _is_stack(s) and s > 0)
    seats = len(stacks)
    if not 2 <= seats <= MAX_SEATS:
        raise HistoryError(f"stud seats 2 to {MAX_SEATS}, but starting_stacks has {seats}", "1.1")
    antes = swapped_heads_up(_list(hand, "antes", "amounts", _is_amount, seats))
    stakes = [
        _field(hand, n, "an amount", _is_amount) for n in ("bring_in", "small_bet", "big_bet")
    ]
    level = stakes[1] == stakes[2] and (not own or "_customs" in own)  # never in our own game
    if not (0 < stakes[0] < stakes[1] and (stakes[1] < stakes[2] or level)):
        given = ", ".join(map(str, stakes))
        raise HistoryError(f"the stakes need 0 < bring_in < small_bet < big_bet, not {given}")
    steps = _steps(_list(hand, "actions", "strings", _is_text), seats)
    names = _list(hand, "players", "strings", _is_text, seats, [""] * seats)
    ends = _list(hand, "finishing_stacks", "amounts", _is_stack, seats, [])
    won = _list(hand, "winnings", "amounts", _is_amount, seats, [])

    rake = _field(hand, RAKE, "an amount", _is_amount, 0)

    places = max(map(_places, {*stacks, *antes, *stakes, *(step.amount for step in steps)}))
    if places or any(
        map(_places, [*ends, *won, rake])
    ):  # money, then, and its pots are split to the cent
        places = max(places, 2)
    scale: int = 10**places

    def chips(amount: float) -> int:
        if amount * scale > MAX_CHIPS:
            raise HistoryError(f"{amount} is more than {MAX_CHIPS:,} of the hand's smallest unit")
        return round(amount * scale)

    def share(amount: float) -> float:
        return chips(amount) if _places(amount) <= places else amount * scale

    def payoff(start: float, end: float) -> float | None:
        return None if math.inf in (start, end) else share(end) - chips(start)

    deep = chips(max(antes) + 50 * stakes[2]) if math.inf in stacks else 0  # never all-in
    return Record(
        variant=VARIANTS[code],
        chip=Decimal(1).scaleb(-places),
        antes=list(map(chips, antes)),
        ante_trimming=_field(hand, "ante_trimming_status", "true or false", _is_flag, False),
        trimming_in_doubt=hand.get("ante_trimming_status") is False and not own,
        bring_in=chips(stakes[0]),
        small_bet=chips(stakes[1]),
        big_bet=chips(stakes[2]),
        stacks=[deep if stack == math.inf else chips(stack) for stack in stacks],
        steps=[step._replace(amount=chips(step.amount)) if step.amount else step for step in steps],
        players=[printable(name) or f"p{seat}" for seat, name in enumerate(names, 1)],
        payoffs=list(map(payoff, stacks, ends)) or None,
        winnings=list(map(share, won)) or None,
        rake=chips(rake) if RAKE in hand else None,
        customs=_customs(own),
        options={name: own[f"_{name}"] for name in OPTIONS if f"_{name}" in own} if own else None,
        deals_to_dead_hands=_field(own, "_deals_to_dead_hands", "true or false", _is_flag, True),
        irregularities=_irregularities(own),
        river_choices=_river_choices(own),
    )


def _steps(actions: list[str], seats: int) -> list[Step]:
    steps = []
    for number, text in enumerate(actions, 1):
        try:
            steps.append(_step(text))
        except ValueError as error:
            raise HistoryError(str(error), action=number) from None
        if steps[-1].seat >= seats:
            raise HistoryError(f"there are only {seats} players", action=number)
    if sum(step.verb in ("pb", "cc", "cbr", "f") for step in steps) > MAX_ACTIONS:
        raise HistoryError(f"more than the limit of {MAX_ACTIONS} bets, checks and folds a hand")
    return steps


@lru_cache(maxsize=4096)
def _step(text: str) -> Step:
    match text.partition("#")[0].lower().split():
        case []:
            return Step("")
        case ["d", "dh", player, *cards] if cards:
            return Step("dh", _seat(player), tuple(parse_cards(cards)))
        case ["d", "db", *cards] if cards:
            return Step("db", cards=tuple(parse_cards(cards)))
        case [player, "pb" | "cc" | "f" as verb]:
            return Step(verb, _seat(player))
        case [player, "cbr", amount]:
            if not _AMOUNT.fullmatch(amount) or not _is_amount(float(amount)):
                raise ValueError(f"{quoted(amount)} is not an amount: write it as in 1200 or 0.25")
            return Step("cbr", _seat(player), amount=float(amount))
        case [player, "sm"]:
            return Step("muck", _seat(player))
        case [player, "sm", *cards]:
            return Step("show", _seat(player), () if cards == ["-"] else tuple(parse_cards(cards)))
    raise ValueError(
        "not a stud action: write 'd dh p1 CARDS', 'd db CARD', "
        "or a player and one of pb, cc, f, cbr AMOUNT and sm"
    )


def _seat(player: str) -> int:
    if not _PLAYER.fullmatch(player):
        raise ValueError(f"{quoted(player)} is not a player: write p1 to p{MAX_SEATS}")
    return int(player[1]) - 1


def _places(amount: float) -> int:
    """Its decimal places, but for the noise that a writer's floats leave."""
    for places in range(MAX_PLACES):
        if math.isclose(amount, round(amount, places), rel_tol=1e-13, abs_tol=1e-10):
            return places
    return MAX_PLACES


def _own_fields(hand: Fields) -> Fields:
    """Names that start with `_` mean something to us only in a hand that we wrote."""
    if "_stud_env" not in hand:
        return {}
    version = _field(hand, "_stud_env", "a version number", lambda v: type(v) is int and v > 0)
    if version > FORMAT:
        raise HistoryError(f"written in format {version}, and we read {FORMAT}: upgrade stud-env")
    return hand


def _irregularities(own: Fields) -> list[Irregularity]:
    def is_known(entry: Any) -> bool:
        if not isinstance(entry, dict) or str(entry.get("kind")) not in _IRREGULARITIES:
            return False
        numbers = {name for name, value in entry.items() if type(value) is int}
        needed = {field.name for field in fields(_IRREGULARITIES[entry["kind"]])}
        return needed - {"noticed_after", "returns"} <= numbers  # those two may be never

    irregularities = []
    for entry in _list(own, "_irregularities", "irregularities", is_known, default=[]):
        kind = _IRREGULARITIES[entry["kind"]]
        irregularities.append(kind(*(entry.get(field.name) for field in fields(kind))))
    return irregularities


def _customs(own: Fields) -> list[Custom]:
    customs = {custom.name.lower(): custom for custom in Custom}
    words = _list(own, "_customs", "customs", lambda word: str(word) in customs, default=[])
    return [customs[word] for word in words]


def _river_choices(own: Fields) -> list[Action]:
    actions = {word: action for action, word in RIVER_CHOICES.items()}
    words = _list(own, "_river_choices", "choices", lambda w: str(w) in actions, default=[])
    return [actions[word] for word in words]


def _field(
    hand: Fields, name: str, kind: str, fits: Callable[[Any], bool], default: Any = None
) -> Any:
    if name not in hand:
        if default is None:
            raise HistoryError(f"{name} is missing")
        return default
    if not fits(hand[name]):
        raise HistoryError(f"{name} must be {kind}, not {quoted(hand[name])}")
    return hand[name]


def _list(
    hand: Fields,
    name: str,
    kind: str,
    fits: Callable[[Any], bool],
    seats: int | None = None,
    default: list[Any] | None = None,
) -> list[Any]:
    values: list[Any] = _field(hand, name, f"a list of {kind}", lambda v: type(v) is list, default)
    for number, value in enumerate(values, 1):
        if not fits(value):
            raise HistoryError(f"{name} must hold {kind}, but entry {number} is {quoted(value)}")
    if name in hand and seats not in (None, len(values)):
        raise HistoryError(f"{name} has {len(values)} entries for {seats} players")
    return values


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= MAX_CHIPS


def _is_stack(value: Any) -> bool:
    return _is_amount(value) or value == math.inf


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool)
