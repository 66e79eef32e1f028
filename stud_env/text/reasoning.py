"""Taking a language model's reasoning and special tokens out of its reply."""

import re

_NAMES = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratchpad|reflection)"
# Each way of marking reasoning: what opens it, and what closes it.
_MARKS = (
    (rf"[<\[◁]{_NAMES}[>\]▷]", rf"[<\[◁]/{_NAMES}[>\]▷]"),
    (r"<\|(?:begin_of_thought|start_thinking)\|>", r"<\|(?:end_of_thought|end_thinking)\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"<\|channel\|>analysis", r"<\|channel\|>final"),
    (r"\Aanalysis(?=[\w\"'])", r"assistantfinal"),  # the same, decoded without special tokens
)
_OPENS, _CLOSES = ("|".join(marks) for marks in zip(*_MARKS, strict=True))
_MARK = re.compile(rf"(?P<opens>{_OPENS})|{_CLOSES}")
_SPECIAL_TOKEN = re.compile(r"<[|\uff5c][^<>\s]{1,40}>|<(?:/?s|[be]os|pad|\w{1,20}_?turn\|?)>")
# A JSON string under any key but "action", even if it was cut off.
_OTHER_FIELD = re.compile(r'"(?!action")[\w -]{1,40}"\s{0,9}:\s{0,9}"(?:[^"\\]|\\.)*+"?', re.DOTALL)


def without_reasoning(reply: str) -> str | None:
    """What a reply in lower case says outside its reasoning. None if that was never closed."""
    said, start, reasoning = list[str](), 0, False
    for mark in _MARK.finditer(reply):
        if not reasoning and mark["opens"]:
            said.append(reply[start : mark.start()])
        elif not reasoning:  # a chat template opened it, before the reply began
            said.clear()
        reasoning, start = bool(mark["opens"]), mark.end()
    if reasoning:
        return None
    text = _SPECIAL_TOKEN.sub("\n", "\n".join([*said, reply[start:]]))
    return _OTHER_FIELD.sub('"...": "..."', text)
