"""Getting replies from a user's function, whether it is plain, `async` or takes a list."""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

from stud_env.policies.traits import name_of_policy
from stud_env.text.transcript import Transcript

_STARTING = threading.Lock()


@dataclass(frozen=True)
class Caller:
    """The function, and how it is called. The fields are `as_policy`'s arguments."""

    function: Callable[[Any], Any]
    threads: int
    batch_size: int | None
    transcript: Transcript | None

    @property
    def at_once(self) -> int:
        """How many prompts it takes to keep the function busy."""
        return self.threads * (self.batch_size or 1)

    def replies_to(self, prompts: list[str]) -> list[str | None]:
        if self.transcript is None:
            return self._call_all(prompts)
        known = self.transcript.replies
        self._call_all([prompt for prompt in dict.fromkeys(prompts) if prompt not in known])
        return [known[prompt] for prompt in prompts]

    def _call_all(self, prompts: list[str]) -> list[str | None]:
        size = self.batch_size or 1
        batches = [prompts[start : start + size] for start in range(0, len(prompts), size)]
        with ThreadPoolExecutor(self.threads) as pool:
            answers = (pool.map if self.threads > 1 else map)(self._call, batches)
            return [reply for replies in answers for reply in replies]

    def _call(self, prompts: list[str]) -> Sequence[str | None]:
        answer = self.function(prompts.copy() if self.batch_size else prompts[0])
        if inspect.isawaitable(answer):
            answer = _wait_for(answer)
        name, replies = name_of_policy(self.function), answer if self.batch_size else [answer]
        if not isinstance(replies, list | tuple) or len(replies) != len(prompts):
            raise TypeError(f"{name} must return a list with a reply to each of the prompts")
        for reply in replies:
            if not isinstance(reply, str | None):
                hint = "; if it takes a list, give a batch_size" * isinstance(answer, list)
                hint *= not self.batch_size
                raise TypeError(f"{name} must return a str, not {type(reply).__name__}{hint}")
        if self.transcript:
            self.transcript.record(dict(zip(prompts, replies, strict=True)))
        return replies


def is_async(function: Callable[..., Any]) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def _wait_for(answer: Awaitable[Any]) -> Any:
    async def awaited() -> Any:
        return await answer

    with _STARTING:
        loop = _event_loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(awaited(), loop).result()


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for the whole process, since a client's connections belong to the loop that made them.

    It has a thread of its own, because the caller's may be running a loop, as a notebook's is.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
