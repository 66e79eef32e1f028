"""Train a small open language model on the quiz with TRL's GRPO, and score it before and after.

pip install trl
python examples/language_model.py [--model HuggingFaceTB/SmolLM2-135M-Instruct] [--steps 60]
"""

from pathlib import Path
from typing import Any

import torch
import tyro
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

import stud_agents
from stud_env import Rules, text

# A small model seldom keeps to a format, and GRPO learns nothing until some replies can be read.
# So we begin the reply for it, and it adds one word. A large one should have the rows' own prompts,
# and room to reason.
OPENING, TOKENS = "Action:", 1
GAMES = [Rules(seats, variant) for seats in (2, 6) for variant in ("high", "razz", "hilo")]


def rendered(tokenizer: Any, description: str) -> str:
    """The system prompt is left out, since it would double the time."""
    if not tokenizer.chat_template:
        return f"{description}\n{OPENING}"
    chat = [{"role": "user", "content": description}]
    return tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True) + OPENING


def reward(completions: list[str], **columns: Any) -> list[float]:
    return stud_agents.quiz_reward([OPENING + each for each in completions], **columns)


def score(model: Any, tokenizer: Any, questions: int) -> str:
    def language_model(descriptions: list[str]) -> list[str]:
        prompts = [rendered(tokenizer, each) for each in descriptions]
        tokens = tokenizer(prompts, padding=True, return_tensors="pt").to(model.device)
        written = model.generate(**tokens, max_new_tokens=TOKENS, do_sample=False)
        replies = tokenizer.batch_decode(written[:, tokens.input_ids.shape[1] :])
        return [OPENING + reply for reply in replies]

    model.eval()
    found = stud_agents.evaluate_quiz(text.as_policy(language_model, batch_size=8), questions)
    return f"{found} small bets a decision; replies: {found.replies}"


def main(
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    steps: int = 60,
    questions: int = 300,
    out: Path = Path("runs/language-model"),
    seed: int = 0,
) -> None:
    """Each step is on a fresh question, and each score on the test set's first `questions`."""
    tokenizer = AutoTokenizer.from_pretrained(model, padding_side="left")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    # On an ARM processor, these two choices halve the time.
    torch.set_float32_matmul_precision("medium")
    network = AutoModelForCausalLM.from_pretrained(
        model, dtype=torch.float32, attn_implementation="eager"
    )
    rows = [
        row | {"prompt": rendered(tokenizer, row["prompt"][-1]["content"])}
        for rules in GAMES
        for row in stud_agents.quiz(rules, 1 + steps // len(GAMES), seed)
    ]
    settings = GRPOConfig(
        output_dir=str(out),
        max_steps=steps,
        num_generations=4,
        per_device_train_batch_size=4,  # one question's replies, so nothing is padded
        max_completion_length=TOKENS,
        # It starts out folding. Sampled as usual, it would never try a call, and so never learn.
        temperature=5.0,
        top_k=6,
        learning_rate=3e-5,
        # A dear mistake should count for more than a cheap one.
        scale_rewards="none",
        max_grad_norm=0,
        use_cpu=not torch.cuda.is_available(),
        bf16=False,
        gradient_checkpointing=False,
        save_strategy="no",
        seed=seed,
    )
    dataset = Dataset.from_list(rows).remove_columns("completion")
    trainer = GRPOTrainer(network, reward, settings, dataset, processing_class=tokenizer)
    print("Before:", score(network, tokenizer, questions), flush=True)
    trainer.train()
    trainer.save_model()
    print("After:", score(network, tokenizer, questions))


if __name__ == "__main__":
    tyro.cli(main)
