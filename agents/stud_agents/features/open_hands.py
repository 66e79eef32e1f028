"""What a value network sees: one seat's position with every dealt card face up."""

from typing import Any

import numpy as np

from stud_agents.features.cards import describe_cards, describe_share
from stud_agents.features.outlook import foresee, share_against
from stud_agents.features.table import (
    describe_betting,
    describe_chips,
    describe_field,
    describe_pot,
    has_acted,
    main_rival,
)
from stud_agents.features.version_3 import SCRATCH, Scratch3, describe_hidden, describe_stakes
from stud_agents.features.writer import copy_out, write, write_ramps
from stud_env import Array, Rules
from stud_env.engine.state import Table
from stud_env.native.kernel import compiled, kernel
from stud_env.native.memory import on_stack
from stud_env.native.sets import has
from stud_env.observation.info_state import INFO_STATE, InfoState, read, read_rows


@compiled
def describe(scratch: Scratch3, game: Table, info: InfoState) -> float:
    """Who is ahead, who seems to be, and what is at stake. Returns seat 0's equity."""
    out, of = scratch.out, scratch.outlooks
    out.length = 0
    equity, rival = describe_hidden(scratch, game, info), main_rival(game, info)
    foresee(of.rival, of.draws, game, info.board[rival] | info.common, info.unseen)
    describe_share(out, min(share_against(of.own, of.rival, game), 1.0), 10)
    write_ramps(out, share_against(of.own_board, of.rival, game), 6)
    describe_cards(out, info.known[0] | info.common, info.unseen)
    describe_pot(out, game, info)
    describe_chips(out, game, info, rival)
    describe_stakes(out, game, info)
    describe_field(out, game, info, rival)
    for seat in 0, rival:
        write(out, has(info.all_in, seat))
        write(out, has_acted(info, seat))
        for street in range(3, game.last_street + 1):
            describe_betting(out, info, seat, street)
    return equity


@kernel
def _describe(start: int, stop: int, states: Array, game: Array, at: Array, *rest: Any) -> bool:
    acting, features, equities, length = rest
    info, scratch = on_stack(INFO_STATE), on_stack(SCRATCH)
    out = scratch.out
    out.ranks = at[0].ranks
    for row in range(start, stop):
        if not read(states[row], game[0], at[0], info):
            return False
        equities[row] = describe(scratch, game[0], info)
        write(out, acting[row])
        copy_out(out, features[row])
    length[0] = out.length
    return True


def describe_open_hands(states: Array, acting: Array, rules: Rules) -> tuple[Array, Array]:
    """Features and equities, for observations with every dealt card filled in.

    `acting` says for each row whether it is the observer's turn.
    """
    equities, length = np.empty(len(states)), np.zeros(1, np.int64)
    read_rows(_describe, states[:1], rules, acting, np.empty((1, 0), np.uint8), equities, length)
    features = np.empty((len(states), length[0]), np.uint8)
    read_rows(_describe, states, rules, acting, features, equities, length)
    return features, equities
