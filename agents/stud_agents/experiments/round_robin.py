"""Each agent against each other one, here or on a Ray cluster."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from stud_agents.catalog import rules_for
from stud_agents.experiments.jobs import run_jobs
from stud_agents.measure.evaluation import MAX_HANDS, Estimator, Evaluation, evaluate, named
from stud_env import Agent, Rules, load_policy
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
    jobs = {pair: ([policies[i] for i in pair], rules) for pair in pairs}
    match = partial(evaluate, hands=hands, precision=precision, estimator=estimator, seed=seed)
    finished = dict(run_jobs(match, jobs, ray_address))
    return {pair: named(finished[pair], [name_of(agents[i]) for i in pair]) for pair in pairs}
