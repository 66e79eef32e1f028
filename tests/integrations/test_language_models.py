"""The quiz in Inspect, `datasets` and TRL. Nothing is downloaded, and no service is called."""

import os
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import inspect_ai
import numpy as np
import pytest
import torch
from datasets import load_dataset
from inspect_ai.model import ModelAPI, ModelOutput, ModelUsage, get_model
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import stud_agents
from stud_agents.cli import main
from stud_env import text

ROOT = Path(__file__).parents[2]
TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)


def stumbling(prompt):
    if len(prompt) % 3 == 0:
        return "Hmm."
    return "Action: bring in" if "bring in" in prompt else "Action: check or call"


def inspected(task, folder, reply=stumbling, **arguments):
    def mock(messages, *_):
        assert [message.role for message in messages] == ["system", "user"]
        output = ModelOutput.from_content("mockllm", reply(messages[1].text))
        output.usage = ModelUsage()  # or it would download a tokenizer to count
        return output

    model = get_model("mockllm/model", custom_outputs=mock, memoize=False)
    (log,) = inspect_ai.eval(
        f"stud_agents/{task}", model, task_args=arguments, log_dir=str(folder), display="none"
    )
    assert log.status == "success", log.error
    return log


@pytest.fixture(autouse=True)
def at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def test_inspect_scores_the_quiz_as_we_do(tmp_path):
    metrics = inspected("quiz", tmp_path, questions=60).results.scores[0].metrics
    ours = stud_agents.evaluate_quiz(text.as_policy(stumbling), 60)
    assert 0 < ours.replies["forfeits"] < ours.replies["unreadable"] / 2
    assert metrics["mean"].value == pytest.approx(ours.loss)
    assert metrics["razz"].value == pytest.approx(ours.by_variant["razz"].loss)
    assert metrics["street 5"].value == pytest.approx(ours.by_street[5].loss)


def test_inspect_plays_whole_hands_without_the_luck(tmp_path):
    log = inspected("hands", tmp_path, hands=8, variant="razz", players=3)
    made = gymnasium.make(
        "stud_env:Razz-v0", num_players=3, opponent="yardstick", observation="text"
    )
    env, results = stud_agents.without_luck(made), []
    for sample in log.samples:
        (seen, _), over = env.reset(seed=int(sample.metadata["seed"])), False
        while not over:
            seen, reward, over, _, info = env.step(stumbling(seen["observation"]))
        results.append([1000 * reward, 1000 * info["real_reward"], info["unreadable_replies"]])
    means = [score.metrics["mean"].value for score in log.results.scores]
    assert means == pytest.approx(np.mean(results, axis=0))
    assert len({round(result[0]) for result in results}) == 8


def test_inspect_resumes_a_run_that_failed(monkeypatch):
    calls = []

    async def count_tokens(self, messages, *_):  # which the mock does for each reply
        if len(calls) == 5 and not Path("failed").exists():
            Path("failed").touch()
            raise RuntimeError("the service is down")
        calls.append(messages[1].text)
        return 1

    monkeypatch.setattr(ModelAPI, "count_tokens", count_tokens)
    one_by_one = {"max_samples": 1, "display": "none"}
    (failed,) = inspect_ai.eval(
        "stud_agents/quiz", "mockllm/model", task_args={"questions": 4}, **one_by_one
    )
    (again,) = inspect_ai.eval_retry(failed, **one_by_one)
    assert (failed.status, again.status, len(again.samples)) == ("error", "success", 4)
    assert calls.count(calls[0]) == 1


def tiny_model(folder, template):
    prompts = [m["content"] for row in stud_agents.held_out_quiz(12) for m in row["prompt"]]
    words, letters = Tokenizer(models.BPE()), pre_tokenizers.ByteLevel.alphabet()
    words.pre_tokenizer, words.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    learning = trainers.BpeTrainer(
        vocab_size=600, special_tokens=["</s>"], initial_alphabet=letters
    )
    words.train_from_iterator(prompts, learning)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>")
    tokenizer.chat_template = template
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, eos_token_id=0, **sizes)
    torch.manual_seed(0)  # some first weights say a legal word by luck
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def test_the_file_loads_as_it_is_for_supervised_training_and_for_rl(tmp_path):
    assert main(["quiz", "--count", "6", "--precision", "2", "--out", "fresh.jsonl"]) == 0
    assert main(["quiz", "--count", "6", "--test-set", "--out", "test.jsonl"]) == 0
    files = ["fresh.jsonl", "test.jsonl"]
    rows = load_dataset("json", data_files=files, split="train", cache_dir=str(tmp_path))
    assert stud_agents.quiz_reward(rows["completion"][:], **rows[:]) == [0] * 12
    model = tiny_model(tmp_path / "model", TEMPLATE)
    short = {"max_steps": 1, "per_device_train_batch_size": 2, "use_cpu": True, "bf16": False}
    short |= {"output_dir": "out", "save_strategy": "no", "logging_steps": 1}
    assert SFTTrainer(model, SFTConfig(**short, max_length=None), train_dataset=rows).train()[1] > 1
    settings = GRPOConfig(**short, num_generations=2, max_completion_length=4)
    (trainer := GRPOTrainer(model, stud_agents.quiz_reward, settings, rows)).train()
    assert trainer.state.log_history[0]["rewards/quiz_reward/mean"] <= -1


@pytest.mark.parametrize(
    "template", [TEMPLATE, pytest.param(None, marks=pytest.mark.release)], ids=["chat", "plain"]
)
def test_the_example_trains_and_scores_a_model(tmp_path, template):
    options = (
        "--model",
        tiny_model(tmp_path / "model", template),
        "--steps",
        "2",
        "--questions",
        "6",
    )
    run = subprocess.run(
        [sys.executable, ROOT / "examples" / "language_model.py", *options],
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
    before, after = re.findall(r"(?:Before|After): ([\d.]+) ± ", run.stdout)
    assert min(float(before), float(after)) > 1  # it writes nothing that can be read
    assert (tmp_path / "runs" / "language-model" / "model.safetensors").exists()
