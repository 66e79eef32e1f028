"""A match, which can be played on for as long as is wanted."""

from collections.abc import Iterator, Sequence

import numpy as np

from stud_agents.measure.duplicate import Seatings, Tally, batches_of_deals
from stud_agents.measure.luck.aivat import luck_in_play
from stud_agents.measure.luck.values import shipped_values
from stud_env import ActionBatch, Array, CompactPolicy, Rules, Tables, play_out
from stud_env.policies import with_members_drawn


class RotatingMatch:
    """Hands in every rotation of the seats. With `aivat` it also tallies them without the luck."""

    def __init__(
        self,
        policies: Sequence[CompactPolicy],
        seatings: Seatings,
        rules: Rules,
        seed: int,
        aivat: bool,
    ) -> None:
        self.policies, self.line_ups, self.rules = policies, seatings.line_ups, rules
        self.seed, self.aivat = seed, aivat
        self.raw, self.without_luck = Tally(seatings), Tally(seatings)
        """In msb a hand."""

    def play_to(self, deals: int) -> Iterator[tuple[Tables, Array]]:
        """Play until so many deals are done. Yields finished hands, and the agent in each seat."""
        tables, rotations = Tables(self.rules, 1), len(self.line_ups)
        for batch in batches_of_deals(self.seed, self.raw.deals, deals, rotations, self.policies):
            # Each table plays exactly one hand, so short hands are not favoured.
            size, results, luck = batch.shape[1], [], []
            tables = tables if len(tables) == size else Tables(self.rules, size)
            for line_up, seeds in zip(self.line_ups, batch, strict=True):
                tables.deal(seeds)
                moves = list[ActionBatch]() if self.aivat else None
                seated = with_members_drawn(tables, self.policies, np.tile(line_up, (size, 1)))
                play_out(tables, *seated, moves=moves)
                results.append(tables.rewards())
                yield tables, line_up
                if moves is not None:
                    luck.append(self._luck(tables, seeds, moves))
            if self.aivat:
                self.without_luck.add(1000 * (np.array(results) - luck))
            self.raw.add(1000 * np.array(results))

    def _luck(self, tables: Tables, seeds: Array, moves: list[ActionBatch]) -> Array:
        """The first cards' values need no mean taken off, as everyone takes every seat in turn."""
        values = shipped_values(self.rules)
        tables.deal(seeds)
        return np.asarray(values(tables) + luck_in_play(tables, moves, values))
