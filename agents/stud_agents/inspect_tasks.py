"""Two tasks for Inspect: `inspect eval stud_agents/quiz`, and `stud_agents/hands`."""

from collections.abc import Callable

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.scorer import Score, Scorer, Target, grouped, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import registry_info

from stud_agents.catalog import YARDSTICK
from stud_agents.measure.luck.wrappers import REAL_REWARD, without_luck
from stud_agents.quizzes.held_out import VERSION, held_out
from stud_agents.quizzes.question import Question
from stud_env import Rules, load_policy, text
from stud_env.envs.in_text import UNREADABLE
from stud_env.envs.single import StudEnv
from stud_env.rules import ENV_VERSION, Variant, whole_number
from stud_env.tables import first_seeds
from stud_env.text.replies import asked_again


def _registered(function: Callable[..., Task]) -> Callable[..., Task]:
    """Inspect names a task after its package, but cannot tell ours in an editable install."""
    name, made = f"stud_agents/{function.__name__}", task(function)
    named: Callable[..., Task] = (
        made if registry_info(made).name == name else task(name=name)(function)
    )
    return named


@_registered
def quiz(
    questions: int | None = None, variant: str | None = None, players: int | None = None
) -> Task:
    """The test set, or its first `questions`. The score is small bets given up: lower is better."""
    samples = []
    for number, question in held_out(questions, variant, players).items():
        row = question.row()
        system, user = (message["content"] for message in row.pop("prompt"))
        samples.append(Sample(_chat(system, user), target=row["answer"], id=number, metadata=row))
    return Task(samples, solver=answer(), scorer=loss(), version=VERSION)


@solver
def answer() -> Solver:
    """As in `stud eval`, a reply that cannot be read is asked for again once."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        system, user = (message.text for message in state.messages)
        state = await generate(state)
        try:
            Question.of(state.metadata).read(state.output.completion)
        except ValueError as error:
            await _ask(state, system, asked_again(user, error))
        return state

    return solve


@scorer(
    metrics=[
        mean(),
        stderr(),
        grouped(mean(), "street", all=False, name_template="street {group_name}"),
        grouped(mean(), "variant", all=False),
    ]
)
def loss() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        reply = state.output.completion
        return Score(value=Question.of(state.metadata).loss_of(reply), answer=reply)

    return score


@_registered
def hands(hands: int = 1000, variant: Variant = "high", players: int = 2, seed: int = 0) -> Task:
    """Whole hands against `yardstick`. The score is msb/hand won, with the luck taken out."""
    Rules(players, variant)  # which refuses a game that does not exist
    seeds = first_seeds(seed, whole_number("hands", hands, 1, 10**6)).tolist()
    samples = [
        Sample(f"Hand {number}", id=number, metadata={"seed": str(each)})  # too large for JSON
        for number, each in enumerate(seeds)
    ]
    return Task(samples, solver=play(variant, players), scorer=winnings(), version=ENV_VERSION)


@solver
def play(variant: Variant, players: int) -> Solver:
    rules = Rules(players, variant)
    opponent = load_policy(YARDSTICK, rules)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env = without_luck(StudEnv(rules, observation="text", opponent=opponent))
        (seen, info), over = env.reset(seed=int(state.metadata["seed"])), False
        state.messages.clear()
        while not over:
            await _ask(state, text.system_prompt(rules), seen["observation"])
            seen, reward, over, _, info = env.step(state.output.completion)
        state.metadata["result"] = {
            "msb_per_hand": 1000 * reward,
            "with_the_luck": 1000 * info[REAL_REWARD],
            UNREADABLE: info[UNREADABLE],
        }
        return state

    return solve


@scorer(metrics={"*": [mean(), stderr()]})
def winnings() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if "result" not in state.metadata:  # leaving it out would drop the longest hands
            raise ValueError("a limit ended this hand early, so it has no result")
        return Score(value=state.metadata["result"])

    return score


def _chat(system: str, user: str) -> list[ChatMessage]:
    return [ChatMessageSystem(content=system), ChatMessageUser(content=user)]


async def _ask(state: TaskState, system: str, user: str) -> None:
    """Each prompt stands by itself, so the model is given no earlier ones. The log has them all."""
    chat = _chat(system, user)
    state.output = await get_model().generate(chat)
    state.messages += [chat[-1], state.output.message]
