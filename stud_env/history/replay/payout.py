"""Compares what the engine pays with a history's `finishing_stacks` and `winnings`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from math import gcd
from operator import add, sub

from stud_env.engine import log
from stud_env.history.errors import HistoryError
from stud_env.history.replay.deal import Deal
from stud_env.history.replay.referee import Referee


class Payout:
    """The chips of a hand that the referee has played."""

    def __init__(self, referee: Referee) -> None:
        self.referee, self.record, self.hand = referee, referee.record, referee.hand
        self.net = list(map(sub, self.hand.stacks, self.record.stacks))
        """What the engine has each seat win or lose."""
        self.staked = self.net[:]
        """The same, before any pot is awarded."""
        self.pots_won, self.uncalled = Counter[int](), Counter[int]()
        for kind, seat, _, _, chips in log.entries(self.hand.table):
            if kind == log.WINS:
                self.staked[seat] -= chips
                self.pots_won[seat] += 1
            elif kind == log.UNCALLED:
                self.uncalled[seat] += chips
        live = (seat for seat, live in enumerate(self.hand.live) if live)
        self.contenders = [seat for seat in live if seat not in referee.deal.mucks]
        self._field, self._claimed = "finishing_stacks", self.record.payoffs

    def check(self, rake: bool = False) -> bool:
        """Raise if the chips disagree. Return whether the history tells how the hand ended."""
        winnings, rake = self.record.winnings, rake and self.record.rake is None
        if winnings is None:
            return self._check(rake)
        stacks_tell = self._claimed is not None and self._check(rake)
        self._field = "winnings"
        if self.uncalled:  # some rooms count an uncalled bet as collected
            gross = enumerate(map(add, self.staked, winnings))
            self._claimed = [chips - self.uncalled[seat] for seat, chips in gross]
            with suppress(HistoryError):
                return self._check(rake) or stacks_tell
        self._claimed = list(map(add, self.staked, winnings))
        return self._check(rake) or stacks_tell

    def _check(self, rake: bool) -> bool:
        deal = self.referee.deal
        contested = self.contenders if len(self.contenders) > 1 else []
        if not self.hand.done or any(map(self.referee.awaits_cards, contested)):
            if not self._agrees(self.staked):
                raise self._mismatch(self.staked, "where the actions stop, the hand unfinished,")
            return False
        if self._stops_at_showdown([seat for seat in contested if seat not in deal.shown]):
            return False
        if contested and all(map(deal.is_hidden, contested)):
            if not (self._agrees(self.staked) or self._could_be_paid(contested, rake)):
                raise self._mismatch(self.staked, "before a showdown of unknown cards")
            return False
        raked = (rake and self._could_be_raked()) or self._agrees_after_the_rake()
        if not (self._agrees(self.net) or raked or self._agrees_in_larger_chips()):
            raise self._mismatch(self.net, "at the end")
        return True

    def _stops_at_showdown(self, yet_to_show: list[int]) -> bool:
        """Many histories just leave out a show or a muck, so the stacks decide, if given."""
        if self._known():
            return bool(yet_to_show) and self._agrees(self.staked) and not self._agrees(self.net)
        return any(map(self.referee.deal.is_hidden, yet_to_show))

    def _known(self) -> list[tuple[int, float]]:
        recorded = enumerate(self._claimed or ())
        return [(seat, payoff) for seat, payoff in recorded if payoff is not None]

    def _agrees(self, net: Sequence[int]) -> bool:
        known = self._known()
        if any(payoff % 1 for _, payoff in known):  # divided exactly, where we give odd chips
            return all(
                abs(net[seat] - payoff) < max(self.pots_won[seat], 1e-6) for seat, payoff in known
            )
        return all(net[seat] == payoff for seat, payoff in known)

    def _agrees_in_larger_chips(self) -> bool:
        """A room splits a pot no finer than its smallest chip, which no field names."""
        record = self.record
        all_in = (s for s, all_in in zip(record.stacks, self.hand.all_in, strict=True) if all_in)
        size = gcd(
            record.bring_in,
            record.small_bet,
            record.big_bet,
            *record.antes,
            *all_in,
            *(int(step.amount) for step in record.steps),
            *(int(payoff) for _, payoff in self._known()),
        )
        if size == 1 or len(self.pots_won) < 2:
            return False
        again = Referee(
            Deal(record.in_chips_of(size)), self.referee.max_raises, self.referee.customs
        )
        again.play()
        return self._agrees([chips * size for chips in again.hand.payoffs or ()])

    def _agrees_after_the_rake(self) -> bool:
        """It comes out of the pots before they are split, so those who split one share it."""
        rake, known = self.record.rake, self._known()
        if not rake or len(known) < len(self.net):
            return False
        pots, shares = Counter[int](), Counter[tuple[int, int]]()
        for kind, seat, _, detail, chips in log.entries(self.hand.table):
            if kind == log.WINS:
                pots[detail & log.NUMBER] += chips
                shares[seat, detail & log.NUMBER] += chips
        for seat, payoff in known:
            parts = [shares[seat, pot] / chips for pot, chips in pots.items()]
            odd_chips = 2 * sum(0 < part < 1 for part in parts)
            lost = self.net[seat] - payoff
            if not rake * min(parts) - odd_chips <= lost <= rake * max(parts) + odd_chips:
                return False
        return sum(payoff for _, payoff in known) == -rake

    def _could_be_raked(self) -> bool:
        return all(self.staked[seat] <= net <= self.net[seat] for seat, net in self._known())

    def _could_be_paid(self, winners: list[int], rake: bool) -> bool:
        known = self._known()
        total = round(sum(net for _, net in known))
        conserved = len(known) < len(self.net) or total == -(self.record.rake or 0)
        conserved |= rake and total < 0
        return conserved and all(
            net >= self.staked[seat] if seat in winners else net == self.staked[seat]
            for seat, net in known
        )

    def _mismatch(self, net: Sequence[int], when: str) -> HistoryError:
        money, winnings = self.record.money, self._field == "winnings"
        before = [-chips for chips in self.staked] if winnings else self.record.stacks
        wrong = [(seat, payoff) for seat, payoff in self._known() if payoff != net[seat]]
        cause = f"{self._field} disagree: {when} " + "; ".join(
            f"p{seat + 1} {'collects' if winnings else 'has'} {money(before[seat] + net[seat])}, "
            f"not {money(before[seat] + payoff)}"
            for seat, payoff in wrong
        )
        if self.record.rake:
            cause += f", with a rake of {money(self.record.rake)}"
        elif net is self.net and self.record.rake is None and self._could_be_raked():
            return HistoryError(f"{cause}. If the room took a rake, allow it with --rake", "6")
        odd_chips = all(abs(payoff - net[seat]) <= self.pots_won[seat] for seat, payoff in wrong)
        return HistoryError(cause, "6.3" if odd_chips else "6")
