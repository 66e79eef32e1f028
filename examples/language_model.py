"""Play a small open language model from Hugging Face, and score it against `yardstick`.

pip install transformers
python examples/language_model.py [--model google/flan-t5-base] [--hands 200]
"""

from collections.abc import Callable

import tyro
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import stud_agents
from stud_env import text


def replies_of(name: str) -> Callable[[str], str]:
    """Any function from a prompt to a reply will do, such as a call to a chat service."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSeq2SeqLM.from_pretrained(name)

    def language_model(prompt: str) -> str:
        # FLAN was tuned on lists of options, and has no room for text.system_prompt(rules).
        offered = prompt.split("End your reply with one of: ")[1].split(".")[0].split("; ")
        question = "\n- ".join([f"{prompt}\nWhat is your move?\nOPTIONS:", *offered])
        tokens = tokenizer(question, return_tensors="pt")
        (reply,) = model.generate(**tokens, max_new_tokens=8)
        return tokenizer.decode(reply, skip_special_tokens=True)

    return language_model


def main(model: str = "google/flan-t5-small", hands: int = 200) -> None:
    player = text.as_policy(replies_of(model))
    player.memoryless = True  # each prompt stands alone, so it may meet a deal from both seats
    match = stud_agents.evaluate([player, "yardstick"], hands=hands)
    print(f"{match.results[0]} msb/hand against yardstick, or {match.raw[0]} with the luck left in")
    print("Replies:", match.replies[0])


if __name__ == "__main__":
    tyro.cli(main)
