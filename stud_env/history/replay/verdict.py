"""Finds the room's rules under which a history is right. Our own hands get only ours."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import inf
from operator import lt

from stud_env.engine.customs import Custom
from stud_env.history.errors import HistoryError
from stud_env.history.formats.record import Record
from stud_env.history.replay.deal import Deal
from stud_env.history.replay.payout import Payout
from stud_env.history.replay.referee import Referee

Customs = list[Custom]

_ODD_CHIPS = Custom.ODD_CHIPS_TO_FIRST, Custom.ODD_CHIPS_BY_SEAT, Custom.ODD_CHIPS_BY_FIVE


def judge(record: Record, max_raises: int | None, rake: bool) -> tuple[Referee, bool]:
    """The referee that agreed, and whether the history tells how the hand ended.

    One set of customs must fit the whole hand. If none does, the error is that of the set that got
    furthest, and of ours before others.
    """
    deals, errors = [Deal(record)], []
    if record.trimming_in_doubt and any(map(lt, record.stacks, record.antes)):
        deals.append(Deal(replace(record, ante_trimming=True)))
    untried = list(product(deals, _ways_of_playing(deals[0])))
    while untried:
        deal, customs = untried.pop(0)
        referee, payout = Referee(deal, max_raises, customs), None
        try:
            referee.play()
            payout = Payout(referee)
            return referee, payout.check(rake)
        except HistoryError as error:
            errors.append(error)
        shared = payout is not None and len(payout.pots_won) > 1
        if shared and record.options is None and not set(customs) & set(_ODD_CHIPS):
            untried += [(deal, [*customs, custom]) for custom in _ODD_CHIPS]
    raise max(errors, key=lambda error: error.action or inf)


def _ways_of_playing(deal: Deal) -> list[Customs]:
    if deal.record.options is not None:
        return [[]]
    possible = [Custom.WHOLE_RAISES, Custom.TIES_BY_SUIT]
    if deal.common:
        possible.append(Custom.COMMON_CARD_OPENS_NOTHING)
    if deal.folds_without_bet:
        possible.append(Custom.LAST_STACK_ACTS)
    return sorted(_subsets(possible), key=len)


def _subsets(customs: Customs) -> Iterator[Customs]:
    for chosen in product(*([None, custom] for custom in customs)):
        yield [custom for custom in chosen if custom is not None]
