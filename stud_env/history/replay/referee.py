"""Plays a history's actions through the engine, and names the rule behind any that it refuses."""

from collections.abc import Sequence

import numpy as np

from stud_env.engine.betting import is_capped, leading_seat
from stud_env.engine.customs import Custom
from stud_env.engine.state import NOBODY, TABLE
from stud_env.history.errors import HistoryError
from stud_env.history.formats.phh_fields import VERBS
from stud_env.history.formats.record import Step
from stud_env.history.replay.deal import Deal, dealt_twice
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.native.sets import has, only
from stud_env.rules import Action

_ACTIONS = {verb: action for action, verb in VERBS.items()}
_WAGERS = (Action.COMPLETE, Action.SMALL_BET, Action.BIG_BET)


@kernel
def _leader_among(tables: Array, seats: int) -> int:
    table = tables[0]
    table.live, table.named_opener[table.street] = seats, NOBODY
    return leading_seat(table)


class Referee:
    """Holds one history to the engine: `play` raises at the first action that is wrong."""

    def __init__(self, deal: Deal, max_raises: int | None, customs: Sequence[Custom] = ()) -> None:
        self.record, self.deal, self.max_raises, self.customs = (
            deal.record,
            deal,
            max_raises,
            customs,
        )
        record, self.hand = deal.record, deal.start_hand(max_raises, customs)
        self.start = self.hand.clone()
        self.actions: list[Action] = []
        self._river_choices = record.river_choices[::-1]
        # Per seat, and then for the common card, which is NOBODY's.
        self._dealt = [0] * (len(record.stacks) + 1)
        self._due = self._dealt[:]
        self._street = 0
        self._acted: set[int] = set()  # since the history last dealt a card

    def play(self) -> None:
        self._follow_dealer()
        for number, step in enumerate(self.record.steps, 1):
            try:
                self._take(step)
            except HistoryError as error:
                error.action = number
                raise
        for card, seat, number in self.deal.repeats:
            if not has(self.hand.table.discarded, seat):
                raise dealt_twice(card, number)

    def awaits_cards(self, seat: int) -> bool:
        """Whether the history stopped before all of this seat's cards had come."""
        return any(self._dealt[each] < self._due[each] for each in (seat, NOBODY))

    def _take(self, step: Step) -> None:
        if step.verb in ("dh", "db"):
            self._dealt[step.seat] += len(step.cards)
            self._acted.clear()
            if self._dealt[step.seat] > self._due[step.seat]:
                raise self._wrong_deal(step)
        elif step.verb == "muck":
            if not self.hand.done and self.hand.live[step.seat]:
                raise HistoryError("a hand is mucked only once the betting is over", "6.4")
        elif step.verb not in ("show", ""):
            if not (self.record.irregularities and self._was_forced(step)):
                self._bet(step)
            self._acted.add(step.seat)

    def _bet(self, step: Step) -> None:
        if self.hand.done and self._is_formality(step):
            return
        if step.seat != self.hand.actor or self._dealt != self._due:
            raise self._out_of_turn(step)
        if self._street in self.deal.openers and not self._acted:
            self._check_opener(step.seat)
        action = self._wager(int(step.amount)) if step.verb == "cbr" else _ACTIONS[step.verb]
        if action not in self.hand.legal_actions():
            raise self._not_allowed(action)
        self._act(action)

    def _act(self, action: Action) -> None:
        self.hand.act(action)
        self.actions.append(action)
        self._follow_dealer()

    def _follow_dealer(self) -> None:
        hand = self.hand
        if hand.street != self._street:
            self._street, table = hand.street, hand.table
            held = table.held.tolist()[: len(self.record.stacks)]
            self._due = [*map(int.bit_count, held), int(table.has_common_card)]
        if self._river_choices and Action.DECLARE_ALL_IN in hand.legal_actions():
            self._act(self._river_choices.pop())

    def _wager(self, total: int) -> Action:
        hand = self.hand
        legal = hand.legal_actions()
        wagers = {action: hand.total_after(action) for action in legal if action in _WAGERS}
        for action, full in wagers.items():
            if total == full:
                return action
        # Some rooms trim a wager to what an opponent can call. It is the same play.
        most = [bet + stack for bet, stack in zip(hand.bets, hand.stacks, strict=True)]
        rivals = [most[s] for s, live in enumerate(hand.live) if live and s != hand.actor]
        for action, full in wagers.items():
            if total == max(rivals) < full:
                return action
        # Some call it a completion when the bring-in is all that can be played for.
        if not wagers and Action.BRING_IN in legal:
            own = most[hand.actor or 0]
            if total in (min(own, hand.rules.small_bet), min(own, max(rivals))):
                return Action.BRING_IN
        raise self._wrong_wager(total, list(wagers.values()))

    def _was_forced(self, step: Step) -> bool:
        """The engine makes an absent player's fold, or a wrong bring-in, by itself."""
        moves = (move for move in self.hand.history if move.forced and move.seat == step.seat)
        return any(VERBS[move.action] == step.verb for move in moves)

    def _is_formality(self, step: Step) -> bool:
        """Some rooms have the last player with chips check, or bring in, against all-in hands."""
        hand, moves = self.hand, self.hand.history
        if step.verb not in ("cc", "pb") or step.seat in self._acted or sum(hand.live) < 2:
            return False
        others_all_in = all(
            hand.all_in[seat] != (seat == step.seat) for seat, live in enumerate(hand.live) if live
        )
        same_street = max(self._dealt) == (moves[-1].street if moves else 3)
        return hand.live[step.seat] and others_all_in and same_street

    def _check_opener(self, seat: int) -> None:
        """Unknown upcards leave the opener to the history, but it must lead the known boards."""
        hand = self.hand
        known = [s for s, live in enumerate(hand.live) if live and "??" not in hand.upcards(s)]
        if seat in known and not any(hand.all_in):
            tables = np.array([hand.table], TABLE)  # a copy
            leader = _leader_among(tables, sum(map(only, known)))
            if leader != seat:
                raise HistoryError(f"p{leader + 1}'s upcards come first", self._opening_rule())

    # Why not

    def _wrong_deal(self, step: Step) -> HistoryError:
        hand = self.hand
        if step.verb == "dh" and not hand.live[step.seat]:
            return HistoryError(f"p{step.seat + 1} is out of the hand", "4.7")
        if sum(hand.live) < 2:
            return HistoryError("the hand is over", "4.8")
        if step.verb == "db" and (hand.street < 7 or hand.done or len(self.deal.common) > 1):
            return HistoryError("only the seventh card can be a common card", "5.3")
        if hand.actor is not None and self._dealt[step.seat] - len(step.cards) > 0:
            return HistoryError(f"no card is due: p{hand.actor + 1} is still to act", "4.6")
        return HistoryError(f"too many cards for p{step.seat + 1}", "1.4")

    def _out_of_turn(self, step: Step) -> HistoryError:
        hand = self.hand
        if sum(hand.live) < 2:
            return HistoryError("the hand is over", "4.8")
        if hand.actor is None or (self._acted and self._dealt != self._due):
            return HistoryError("the betting round is over", "4.6")
        for seat in range(len(self.record.stacks)):
            if self.awaits_cards(seat):
                return HistoryError(f"p{seat + 1} is still to be dealt a card", "1.4")
        if self._acted:
            return HistoryError(f"it is p{hand.actor + 1}'s turn", "4.6")
        cause = f"p{hand.actor + 1} opens, showing {' '.join(hand.upcards(hand.actor))}"
        return HistoryError(cause, self._opening_rule())

    def _opening_rule(self) -> str:
        rule = "3.5" if self._street > 3 else "3.1" if self.hand.table.must_open else "3.3"
        return f"{rule} and 9" if self.record.variant == "razz" else rule

    def _not_allowed(self, action: Action) -> HistoryError:
        table = self.hand.table
        if table.choosing:
            return HistoryError("the choice after an exposed river is not recorded", "7.4")
        if action is Action.BRING_IN:
            return HistoryError("no bring-in is due", "3.1")
        if table.bring_in_due:
            return HistoryError("third street opens with the bring-in or a completion", "3.1")
        return HistoryError("there is no wager to fold to", "4.7")

    def _wrong_wager(self, total: int, allowed: list[int]) -> HistoryError:
        rules, table, money = self.hand.rules, self.hand.table, self.record.money
        if is_capped(table):
            return HistoryError(f"the cap is a bet and {rules.max_raises} raises", "4.2")
        if not allowed and has(table.acted, table.actor):
            return HistoryError("no full wager has reopened the betting", "4.4")
        if not allowed:
            return HistoryError("no two players can put in more than the call", "4.4")
        big_on_fourth = table.street == 4 and total == table.level + rules.big_bet
        cause = f"the wager is to {' or '.join(str(money(chips)) for chips in allowed)}"
        return HistoryError(f"{cause}, not {money(total)}", "4.5" if big_on_fourth else "4.1")
