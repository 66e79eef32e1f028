"""Each agent against each other one, here or on a Ray cluster."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

from stud_agents.catalog import rules_for
from stud_agents.experiments.jobs import run_jobs
from stud_agents.measure.duplicate import seed_of_match
from stud_agents.measure.evaluation import (
    MAX_HANDS,
    Estimator,
    Evaluation,
    evaluate,
    in_words,
    named,
)
from stud_agents.measure.stopping import keeping_finished
from stud_env import Agent, Policy, Rules, compact_policy, load_policy
from stud_env.policies import name_of
from stud_env.rules import whole_number


def round_robin(
    agents: Sequence[Agent],
    rules: Rules | None = None,
    *,
    hands: int | None = None,
    precision: float | None = None,
    estimator: Estimator = "auto",
    seed: int = 0,
    ray_address: str | None = None,
) -> dict[tuple[int, int], Evaluation]:
    """Each agent against each other, keyed by their places in `agents`.

    With more than two seats, the first of a pair sits among copies of the second. The options are
    those of `evaluate`, and with `ray_address` the matches run on that Ray cluster.
    """
    if isinstance(agents, str) or len(agents) < 2:
        raise ValueError("name at least two agents")
    rules = Rules.of(rules or rules_for(agents))
    # Loaded here and sent whole, so that a cluster's workers need none of this machine's files.
    policies = [load_policy(agent, rules) for agent in agents]
    if hands is not None:
        whole_number("hands", hands, 2 * rules.num_players, MAX_HANDS)
    pairs = list(combinations(range(len(agents)), 2))
    if rules.num_players > 2:
        pairs += [(second, first) for first, second in pairs]
    traits = [compact_policy(policy, rules) for policy in policies]
    jobs = {
        pair: ([policies[i] for i in pair], rules, seed_of_match(seed, number, traits))
        for number, pair in enumerate(pairs)
    }
    match = partial(_match, hands=hands, precision=precision, estimator=estimator)
    finished: dict[tuple[int, int], Evaluation] = {}
    outcomes = run_jobs(match, jobs, ray_address)
    with keeping_finished(lambda: (finished or None, in_words(finished.values()))):
        for pair, outcome in outcomes:
            finished[pair] = named(outcome, [name_of(agents[i]) for i in pair])
    return {pair: finished[pair] for pair in pairs}


def _match(policies: Sequence[Policy], rules: Rules, seed: int, **options: Any) -> Evaluation:
    return evaluate(policies, rules, seed=seed, **options)
