"""A match on duplicate deals, which can be played on for as long as is wanted."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np

from stud_agents.measure.duplicate import Seatings, Tally, batches_of_deals
from stud_agents.measure.luck.aivat import luck_in_play
from stud_agents.measure.luck.values import shipped_values
from stud_agents.training.loop import timed
from stud_env import ActionBatch, Array, CompactPolicy, Rules, Tables, play_out

# A hand's seconds of play, for each seat. Past this, taking the luck out of a hand narrows the
# interval more than playing further hands in the same time would.
SLOW = 1e-4


class DuplicateMatch:
    """With `aivat` it takes the luck out. With None, it does so if the first deals play slowly."""

    def __init__(
        self,
        policies: Sequence[CompactPolicy],
        seatings: Seatings,
        rules: Rules,
        seed: int,
        aivat: bool | None,
    ) -> None:
        self.policies, self.line_ups, self.rules = policies, seatings.line_ups, rules
        self.seed, self.aivat = seed, aivat
        self.raw, self._without_luck = Tally(seatings), Tally(seatings)
        self._tables_of = cache(partial(Tables, rules))

    @property
    def tally(self) -> Tally:
        """In msb a hand, like `raw`, but without the luck if that is taken out."""
        return self._without_luck if self.aivat else self.raw

    def play_to(self, deals: int) -> Iterator[tuple[Tables, Array]]:
        """Play until so many deals are done. Yields finished hands, and the agent in each seat."""
        for seeds in batches_of_deals(self.seed, self.raw.deals, deals):
            # Each table plays exactly one hand, so short hands are not favoured.
            tables, results, records, seconds = self._tables_of(len(seeds)), [], [], 0.0
            for line_up in self.line_ups:
                tables.deal(seeds)
                moves = None if self.aivat is False else list[ActionBatch]()
                seating = np.tile(line_up, (len(seeds), 1))
                seconds += timed(partial(play_out, moves=moves), tables, self.policies, seating)[1]
                results.append(tables.rewards())
                records.append(moves or [])
                yield tables, line_up
            self.raw.add(1000 * np.array(results))
            if self.aivat is None:
                self.aivat = seconds / self.line_ups.size / len(seeds) > SLOW
            if self.aivat:
                luck = [self._luck(tables, seeds, moves) for moves in records]
                self._without_luck.add(1000 * (np.array(results) - luck))

    def _luck(self, tables: Tables, seeds: Array, moves: list[ActionBatch]) -> Array:
        """The first cards' values need no mean taken off: over a deal's rotations they cancel."""
        values = shipped_values(self.rules)
        tables.deal(seeds)
        return np.asarray(values(tables) + luck_in_play(tables, moves, values))
