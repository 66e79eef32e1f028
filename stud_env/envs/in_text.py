"""What an environment adds for `observation="text"`: its spaces, and reading the replies."""

import string
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory

from stud_env.hand import Hand, checked_action
from stud_env.native.records import Array
from stud_env.observation import Form
from stud_env.rules import Action, IllegalActionError, Rules
from stud_env.text.describing import MAX_LENGTH, describe
from stud_env.text.replies import asked_again, parse

TextOrForm = Form | Literal["text"]
UNREADABLE = "unreadable_replies"  # in `info`: how many the seat has given in this hand
_REPLIES = "fold", "call", "bring in", "complete", "bet", "big bet", "all-in"  # one for each action


class Prompts(spaces.Text):
    """What `describe` writes."""

    def __init__(self) -> None:
        super().__init__(MAX_LENGTH, charset=string.printable)


@read_from_shared_memory.register(Prompts)
class SharedPrompts(Sequence[str]):
    """The prompts that an async vector environment's processes have last written.

    Gymnasium reads its shared memory once, and copies the result at each step. An array stays up
    to date that way, and its own tuple of strings does not.
    """

    def __init__(self, space: Prompts, shared_memory: Any, n: int = 1) -> None:
        self._letters = np.frombuffer("".join(space.character_list).encode(), np.uint8)
        self._rows = np.frombuffer(shared_memory.get_obj(), np.int32).reshape(n, -1)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        row = self._rows[index]
        return self._letters[row[row < len(self._letters)]].tobytes().decode()

    def __deepcopy__(self, memo: Any) -> tuple[str, ...]:
        return tuple(self)


class Replies(spaces.Text):
    """Any text at all. A sample names an action, and given an action mask, a legal one."""

    def __init__(self) -> None:
        super().__init__(MAX_LENGTH, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        odds = next((np.asarray(p, float) for p in (mask, probability) if p is not None), None)
        return _REPLIES[
            self.np_random.choice(len(Action), p=None if odds is None else odds / odds.sum())
        ]


class Dialogue:
    """The prompts and replies of one hand. A reply that cannot be read is asked for again once."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.unreadable = rules, [0] * rules.num_players
        self._fault: tuple[int, ValueError] | None = None

    def observation(self, seen: dict[str, Array], seat: int) -> dict[str, Any]:
        prompt = describe(seen, self.rules)
        if self._fault and self._fault[0] == seat:
            prompt = asked_again(prompt, self._fault[1])
        return seen | {"observation": prompt}

    def action_in(self, reply: Any, hand: Hand, strict: bool = False) -> Any:
        """None, to ask again; and after a second such reply, an action that is masked out.

        An action's number passes as it is. If `strict`, a reply that cannot be read raises.
        """
        again, self._fault = self._fault, None
        if not isinstance(reply, str | None):
            return checked_action(reply)
        if (seat := hand.actor) is None:
            return Action.CHECK_CALL
        mask = hand.observe(seat, "compact")["action_mask"]
        try:
            return parse(reply, mask, hand)
        except ValueError as error:
            if strict:
                raise IllegalActionError(str(error)) from None
            self.unreadable[seat] += 1
            self._fault = None if again else (seat, error)
            return int(mask.argmin()) if again else None
