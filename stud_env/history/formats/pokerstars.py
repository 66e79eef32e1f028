"""PokerStars' text, turned into the fields of PHH.

Only what the text says of itself is checked here, such as that its sums add up. Whether the play
and the payout are right is for the replay to say.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from stud_env.cards import NAMES
from stud_env.history.errors import HistoryError, quoted
from stud_env.history.formats.phh_fields import OWNER, RAKE, swapped_heads_up

HEADER = re.compile(
    r"^[ \t\ufeff]*PokerStars (?:[a-z]+ ){0,2}(?:Game|Hand) #(?P<name>\d{1,30})", re.M | re.I
)
LONGEST_LINE = 2000

_STUD = {"7 card stud hi/lo": "F7S/8", "7 card stud": "F7S", "razz": "FR"}
_OTHERS = {"hold'em": "T", "omaha hi/lo": "O/8", "omaha": "O", "badugi": "B"}
_OTHERS |= {"triple draw": "2L3D", "single draw": "2L1D", "5 card draw": "5D"}
_NAMES = {name.lower(): name for name in NAMES}
_STREETS = {"3rd street": 3, "4th street": 4, "5th street": 5, "6th street": 6, "river": 7}

_MONEY = r"[^\w\s(/.,-]?(\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,8})?)"
_GAME = re.compile("|".join([*_STUD, *_OTHERS]), re.I)
_STAKES = re.compile(rf"{_MONEY}/{_MONEY}(?: [a-z]{{2,3}})?\)", re.I)
_SEAT = re.compile(rf"Seat (\d{{1,2}}): (.+) \({_MONEY} in chips[^()]*\)", re.I)
_HEADING = re.compile(r"\*\*\* ([^*]+) \*\*\*(.*)")
_CARDS = re.compile(r"\[([^][]*)\]")
_PAYMENT = re.compile(
    rf"(posts the ante|brings[ -]in (?:low )?for|bets|calls|raises|completes it to) "
    rf"{_MONEY}(?: to {_MONEY})?( and is all-in| and has reached the cap)?"
)
_PAYS = "posts the ante", "brings", "bets", "calls", "raises", "completes"
_UNCALLED = re.compile(rf"Uncalled bet \({_MONEY}\) returned to (.+)")
_SHARE = re.compile(rf"{_MONEY} from ((?:main |side )?pot(?:-\d)?)")
_TOTAL = re.compile(rf"Total pot {_MONEY}(.*)\| Rake {_MONEY}")
_POT = re.compile(rf"((?:Main|Side) pot(?:-\d)?) {_MONEY}")
_WON = re.compile(rf"\b(?:won|collected) \({_MONEY}\)")


def _amount(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))


def _number(amount: Decimal) -> float:
    return int(amount) if amount == int(amount) else float(amount)


def _card_lists(text: str) -> list[list[str]]:
    """A damaged card is unknown."""
    words = (each.lower().replace("10", "t").split() for each in _CARDS.findall(text))
    return [[_NAMES.get(card, "??") for card in cards] for cards in words]


class Player:
    def __init__(self, name: str, stack: Decimal) -> None:
        self.name, self.stack = name, stack
        self.ante = self.paid = self.bet = self.won = Decimal(0)
        self.cards: list[str] = []
        self.folded = False


class Transcript:
    """One hand's text, read a line at a time."""

    def __init__(self, text: str, first_line: int) -> None:
        self.players: dict[str, Player] = {}
        self.lines: list[int] = []
        """Where each action stands in the file."""
        self.ended = False
        # A deal's cards are written last, since a hand that is mucked shows only in the summary.
        self._steps: list[tuple[Player | None, str | slice]] = []
        self._pots, self._wagers = defaultdict[str, Decimal](Decimal), [Decimal(0)]
        self._street, self._summary, self._line = 0, False, first_line
        self._bring_in, self._bring_in_is_short, self._common = Decimal(0), False, False
        self._rake, self._owners = Decimal(0), list[str]()
        header, *lines = text.split("\n")
        with self._at(first_line):
            self.code = self._read_header(header[:LONGEST_LINE], text)
        for number, line in enumerate(lines if self.code in _STUD.values() else (), first_line + 1):
            with self._at(number):
                self._read(line[:LONGEST_LINE].strip())

    @contextmanager
    def _at(self, line: int) -> Iterator[None]:
        self._line = line
        try:
            yield
        except HistoryError as error:
            error.line = line
            raise

    def fields(self) -> dict[str, Any]:
        if self.code not in _STUD.values():
            return {"variant": self.code}
        dealt = self._dealt_in()
        if len(dealt) < 2:
            raise HistoryError("no hand is dealt")
        ante = max(player.ante for player in dealt)
        names: dict[Player | None, str] = {p: f"p{n}" for n, p in enumerate(dealt, 1)}
        fields: dict[str, Any] = {
            "variant": self.code,
            "ante_trimming_status": True,
            "antes": swapped_heads_up(
                [_number(ante if p.ante == p.stack else p.ante) for p in dealt]
            ),
            "bring_in": _number(self._bring_in or self._usual_bring_in()),
            "small_bet": _number(self._small_bet),
            "big_bet": _number(self._big_bet),
            "starting_stacks": [_number(p.stack) for p in dealt],
            "actions": [_action(names.get(p), p, what) for p, what in self._steps],
            "players": [p.name for p in dealt],
        }
        if self.ended:
            fields["finishing_stacks"] = [_number(p.stack - p.paid + p.won) for p in dealt]
            fields[RAKE] = _number(self._rake)
        return fields | ({OWNER: self._owners[0]} if len(self._owners) == 1 else {})

    def _usual_bring_in(self) -> Decimal:
        """Where the low card completes at once, the text never gives it."""
        return (self._small_bet / 2).quantize(self._small_bet)

    def _read_header(self, header: str, text: str) -> str:
        header = re.sub(r"{[^{}]*}", "", header).lower()  # a home game's club
        games = _GAME.findall(header)
        if games and games[-1] in _STUD:
            if not (stakes := _STAKES.findall(header)):
                raise HistoryError("the first line gives no stakes")
            self._small_bet, self._big_bet = map(_amount, stakes[0])
            return _STUD[games[-1]]
        if re.search(r"^\*\*\* 3rd street", text, re.M | re.I):
            raise HistoryError("the first line names no stud game, but the hand is one")
        limit = "N" if "no limit" in header else "P" if "pot limit" in header else "F"
        return limit + (_OTHERS[games[-1]] if games else "X")

    def _read(self, line: str) -> None:
        if self._summary:
            self._read_summary(line)
        elif heading := _HEADING.fullmatch(line):
            self._begin(heading[1].lower(), heading[2])
        elif not self._street and line.lower().startswith("seat ") and not self._split(line, ": "):
            self._take_seat(line)
        elif won := self._split(line, " collected "):
            self._collect(*won)
        elif said := self._split(line, ": "):
            self._act(*said)
        elif line.startswith("Dealt to "):
            self._deal(*self._named(line.removeprefix("Dealt to "), " ["))
        elif uncalled := _UNCALLED.fullmatch(line):
            self._named(uncalled[2] + "\n", "\n")[0].paid -= _amount(uncalled[1])

    def _collect(self, player: Player, words: str) -> None:
        if not (share := _SHARE.fullmatch(words)):
            raise HistoryError(f"cannot read what is collected: {quoted(words)}")
        player.won += _amount(share[1])
        self._pots[share[2]] += _amount(share[1])

    def _split(self, line: str, gap: str) -> tuple[Player, str] | None:
        """The player whose name starts the line, and what follows. A name may hold anything."""
        names = [name for name in self.players if line.startswith(name + gap)]
        name = max(names, key=len, default=None)
        return None if name is None else (self.players[name], line[len(name + gap) :])

    def _named(self, line: str, gap: str) -> tuple[Player, str]:
        if found := self._split(line, gap):
            return found
        raise HistoryError(f"{quoted(line.partition(gap)[0])} has no seat")

    def _take_seat(self, line: str) -> None:
        if seat := _SEAT.match(line):
            if seat[2] in self.players or len(self.players) >= 10:
                raise HistoryError(
                    f"{quoted(seat[2])} is seated twice, or there are too many seats"
                )
            self.players[seat[2]] = Player(seat[2], _amount(seat[3]))

    def _begin(self, heading: str, rest: str) -> None:
        self._summary = heading == "summary"
        if heading not in _STREETS:
            return
        if _STREETS[heading] != max(self._street + 1, 3):
            raise HistoryError(f"{heading} is out of order")
        self._street, self._wagers = _STREETS[heading], [Decimal(0)]
        for player in self.players.values():
            player.bet = Decimal(0)
        if self._street == 7 and (common := _card_lists(rest)):
            self._common = True
            self._note(None, f"d db {''.join(common[-1])}")
        elif self._street == 7:  # only the owner's river is listed
            for player in self.players.values():
                if player.cards and not player.folded:
                    self._give(player, ["??"])

    def _give(self, player: Player, cards: list[str]) -> None:
        self._note(player, slice(len(player.cards), len(player.cards) + len(cards)))
        player.cards += cards

    def _deal(self, player: Player, rest: str) -> None:
        *old, new = _card_lists("[" + rest) or [[]]
        if not self._street or len(new) not in ((1, 3) if self._street == 3 else (1,)):
            raise HistoryError(f"these are not the cards of one street: {quoted('[' + rest)}")
        if self._street == 3:
            self._owners += [player.name] * (len(new) == 3)
            self._give(player, ["??", "??", *new][-3:])
        elif self._street < 7:
            self._give(player, new)
        elif not self._common and len(player.cards) == 7:
            player.cards[6] = new[0]
        listed, earlier = old[0] if old else [], player.cards[: self._street - 1]
        if not all(map(_alike, listed[::-1], earlier[::-1])):
            raise HistoryError(f"{quoted(player.name)} was dealt {' '.join(earlier)}")

    def _act(self, player: Player, words: str) -> None:
        if payment := _PAYMENT.fullmatch(words):
            self._pay(player, *payment.groups())
        elif words.startswith(_PAYS):
            raise HistoryError(f"cannot read the amount in {quoted(words)}")
        elif words == "checks":
            if player.bet < max(self._wagers):
                raise HistoryError(f"{quoted(player.name)} checks, but faces a wager", "4.6")
            self._note(player, "cc")
        elif words.startswith("folds"):
            player.folded = True
            self._note(player, "f")
            self._learn(player, words)
        elif words.startswith("shows [") and (cards := _card_lists(words)):
            self._note(player, f"sm {''.join(cards[0]) or '-'}")
        elif words.startswith("mucks") and sum(not p.folded for p in self._dealt_in()) > 1:
            self._note(player, "sm")

    def _pay(self, player: Player, verb: str, first: str, to: str | None, note: str | None) -> None:
        amount, all_in = _amount(first), note == " and is all-in"
        if verb == "posts the ante":
            player.ante += amount
        else:
            total = _amount(to) if to else amount if "to" in verb else player.bet + amount
            if to and total - amount not in (*self._wagers, self._bring_in):
                raise HistoryError(f"a raise of {amount} does not make {total}")
            self._note(player, self._wager(verb, total, all_in))
            amount, player.bet = total - player.bet, total
            self._wagers.append(total)
        player.paid += amount
        if all_in and player.paid != player.stack:
            raise HistoryError(
                f"{quoted(player.name)} is all-in for {player.paid} of {player.stack}"
            )

    def _wager(self, verb: str, total: Decimal, all_in: bool) -> str:
        if verb.startswith("brings") and total < self._small_bet:
            self._bring_in, self._bring_in_is_short = total, all_in
            return "pb"
        if verb != "calls":
            self._bring_in_is_short = False
            return f"cbr {total}"
        if self._bring_in_is_short and self._street == 3:  # then the calls show the whole of it
            self._bring_in = max(self._bring_in, total)
        elif total > max(*self._wagers, self._bring_in * (self._street == 3)):
            raise HistoryError(f"a call to {total} is more than the wager", "4.1")
        return "cc"

    def _note(self, player: Player | None, what: str | slice) -> None:
        if player and not (player.cards or isinstance(what, slice)):
            raise HistoryError(f"{quoted(player.name)} was not dealt in")
        self._steps.append((player, what))
        self.lines.append(self._line)

    def _dealt_in(self) -> list[Player]:
        return [player for player in self.players.values() if player.cards]

    def _learn(self, player: Player, words: str) -> None:
        """A whole hand that is listed, though it was not shown down."""
        for cards in _card_lists(words)[:1]:
            if len(cards) == len(player.cards) and all(map(_alike, cards, player.cards)):
                player.cards = [
                    max(pair, key="??".__ne__) for pair in zip(player.cards, cards, strict=True)
                ]

    def _read_summary(self, line: str) -> None:
        if line.startswith("Total pot"):
            self._check_total(line)
        elif (seat := re.match(r"Seat \d+: ", line)) and (
            said := self._split(line[seat.end() :], " ")
        ):
            player, words = said
            if "mucked [" in words:
                self._learn(player, words)
            if (won := sum(map(_amount, _WON.findall(words)))) != player.won:
                raise HistoryError(f"{quoted(player.name)} collected {player.won}, not {won}")

    def _check_total(self, line: str) -> None:
        if not (total := _TOTAL.match(line)):
            raise HistoryError(f"cannot read the pot and the rake in {quoted(line)}")
        pot, self._rake, self.ended = _amount(total[1]), _amount(total[3]), True
        paid, won = sum(p.paid for p in self.players.values()), sum(self._pots.values())
        if paid != pot:
            raise HistoryError(f"the players put in {paid}, not {pot}")
        if won + self._rake != pot:
            raise HistoryError(f"{won} is collected and {self._rake} raked, from a pot of {pot}")
        for name, size in _POT.findall(total[2]):
            if (taken := self._pots.get(name.lower(), _amount(size))) != _amount(size):
                raise HistoryError(f"{taken} is collected from the {name.lower()} of {size}")


def _alike(card: str, other: str) -> bool:
    return card == other or "??" in (card, other)


def _action(name: str | None, player: Player | None, what: str | slice) -> str:
    if isinstance(what, str):
        return f"{name} {what}" if player else what
    return f"d dh {name} {''.join(player.cards[what] if player else ())}"
