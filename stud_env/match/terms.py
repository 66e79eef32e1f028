"""What a match is played for, and for how long."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import inf
from numbers import Real
from typing import Any, Literal, get_args

from stud_env.observation.fields import scale_of
from stud_env.rules import MAX_CHIPS, Rules, Stakes, Variant, refuse_unknown, whole_number

Kind = Literal["cash", "tournament"]

_UNSET: Any = None  # and so it stays in the other kind of match
MAX_HANDS = 10**9
MAX_LEVELS = 200
ONLY_FOR = {"cash": ("hands", "rebuy"), "tournament": ("levels", "level_hands", "prizes")}
USUAL = {"hands": 100, "rebuy": True, "level_hands": 10}


@dataclass(frozen=True)
class Terms:
    """What kind of match is played, for how long, and for what.

    >>> terms = Terms.of(kind="tournament", num_players=6)
    >>> terms.prizes, [tuple(level) for level in terms.levels[:3]]
    ((0.65, 0.35), [(1, 2, 4, 8), (2, 4, 8, 16), (3, 6, 12, 24)])
    """

    rules: Rules
    """Of the first hand."""
    kind: Kind = "cash"
    """A "cash" match pays the chips won in each hand, and a "tournament" pays prizes."""
    hands: int = _UNSET
    """In a cash match: 100 unless given."""
    rebuy: bool = _UNSET
    """A seat that runs out of chips in a cash match buys in again, unless this is False."""
    levels: Sequence[Sequence[int]] = _UNSET
    """A tournament's (ante, bring-in, small bet), and big bet if not double. The last one stays."""
    level_hands: int = _UNSET
    """10 unless given."""
    prizes: Sequence[float] = _UNSET
    """From first place down. They are scaled to sum to 1."""
    variants: Sequence[Variant] = ()
    """To play in turn, as in a mixed game."""
    variant_hands: int = 8
    """How many hands of each of the `variants` to play in turn."""

    def __post_init__(self) -> None:
        def settle(name: str, value: Any) -> None:
            object.__setattr__(self, name, value)

        refuse_unknown("kind", [self.kind], get_args(Kind))
        for kind, names in ONLY_FOR.items():
            for name in names:
                if kind != self.kind and getattr(self, name) is not None:
                    raise ValueError(f"{name} is for a {kind} match, and this is a {self.kind} one")
                if kind == self.kind and getattr(self, name) is None:
                    settle(name, USUAL.get(name))
        variants = [self.variants] if isinstance(self.variants, str) else self.variants
        settle("variants", tuple(variants) or (self.rules.variant,))
        settle("variant_hands", whole_number("variant_hands", self.variant_hands, 1, MAX_HANDS))
        rules, most = replace(self.rules, variant=self.variants[0]), sum(self.rules.starting_stacks)
        if self.kind == "cash":
            settle("hands", whole_number("hands", self.hands, 1, MAX_HANDS))
            if self.rebuy not in (True, False):
                raise ValueError(f"rebuy must be True or False, not {self.rebuy!r}")
            most += self.rebuy * self.hands * rules.num_players * scale_of(rules)
        else:
            settle("level_hands", whole_number("level_hands", self.level_hands, 1, MAX_HANDS))
            settle("levels", _checked_levels(self.levels, rules))
            settle("prizes", _checked_prizes(self.prizes, rules.num_players))
            first = Stakes(*self.levels[0])._asdict()
            rules = replace(rules, tournament=True, stacks=rules.starting_stacks, **first)
        if most > MAX_CHIPS:
            raise ValueError(f"a stack could grow past the limit of {MAX_CHIPS:,} chips")
        settle("rules", rules)
        _ = self.stages  # every variant must make a game

    @classmethod
    def of(cls, rules: "Rules | Terms | None" = None, **options: Any) -> "Terms":
        """From a `Rules` or its fields, and these terms."""
        if isinstance(rules, Terms):
            if options:
                raise ValueError(f"give terms or their fields, not both: got {', '.join(options)}")
            return rules
        own = [field.name for field in fields(cls)]
        refuse_unknown("option", options, [*own, *(field.name for field in fields(Rules))])
        terms = {name: options.pop(name) for name in own if name in options}
        return cls(Rules.of(rules, **options), **terms)

    @property
    def stakes(self) -> list[Stakes]:
        """At each level. A cash match has one."""
        return [Stakes(*level) for level in self.levels or [self.rules.stakes]]

    @cached_property
    def stages(self) -> list[Rules]:
        """The rules at each level in each variant. Their stacks are those of the first hand."""
        rules = replace(self.rules, stacks=self.rules.starting_stacks)
        return [
            replace(rules, variant=variant, **stakes._asdict())
            for stakes in self.stakes
            for variant in self.variants
        ]


def _checked_levels(levels: Any, rules: Rules) -> tuple[Stakes, ...]:
    if levels is None:
        return _usual_levels(rules)
    if not (isinstance(levels, Sequence) and 1 <= len(levels) <= MAX_LEVELS):
        raise ValueError(f"levels must be a list of 1 to {MAX_LEVELS}, not {levels!r}")
    stakes = []
    for number, level in enumerate(levels, 1):
        try:
            if not (isinstance(level, Sequence) and len(level) in (3, 4)):
                raise ValueError(f"write (ante, bring-in, small bet), not {level!r}")
            stakes.append(Rules(**dict(zip(Stakes._fields, level, strict=False))).stakes)
        except ValueError as error:
            raise ValueError(f"level {number}: {error}") from None
    return tuple(stakes)


def _usual_levels(rules: Rules) -> tuple[Stakes, ...]:
    """1, 2, 3, 4, 6, 8, 12... times the stakes. Their ratios stay, so an agent's game does too."""
    times = [1, 2, 3]
    while times[-1] * rules.big_bet < sum(rules.starting_stacks):
        times.append(2 * times[-2])
    fitting = [n for n in times if n * max(rules.stakes) * 50 <= MAX_CHIPS] or [1]
    return tuple(Stakes(*(n * chips for chips in rules.stakes)) for n in fitting)


def _checked_prizes(prizes: Any, seats: int) -> tuple[float, ...]:
    if prizes is None:
        prizes = [1] if seats < 4 else [65, 35] if seats < 7 else [50, 30, 20]
    shares = list(prizes) if isinstance(prizes, Iterable) else []
    if not (all(isinstance(s, Real) and 0 <= float(s) < inf for s in shares) and any(shares)):
        raise ValueError(f"prizes must be a list of amounts, not all 0, and not {prizes!r}")
    if len(shares) > seats:
        raise ValueError(f"there are {len(shares)} prizes for {seats} seats")
    return tuple(float(share / sum(shares)) for share in shares)
