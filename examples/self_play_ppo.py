"""PPO in self-play, in one file and in the style of CleanRL, scored against `yardstick`.

    python examples/self_play_ppo.py

One network plays every seat. What differs from a one-player loop: illegal actions are masked, the
next observation at a table is usually another seat's, and a hand's rewards all come at its end.
"""

from dataclasses import dataclass

import torch
import tyro
from torch import Tensor, nn
from torch.distributions import Categorical

import stud_agents
from stud_env import NUM_ACTIONS, BatchEnv, Rules


@dataclass
class Args:
    seed: int = 0
    num_players: int = 2
    total_timesteps: int = 10_000_000
    num_envs: int = 512
    num_steps: int = 32
    learning_rate: float = 3e-3
    gae_lambda: float = 0.7
    update_epochs: int = 2
    num_minibatches: int = 8
    clip_coef: float = 0.2
    ent_coef: float = 0.02
    vf_coef: float = 0.03


class Agent(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
        self.actor, self.critic = nn.Linear(128, NUM_ACTIONS), nn.Linear(128, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations)
        return self.actor(hidden), 4 * self.critic(hidden)[:, 0]  # a hand is worth a few small bets


def masked(logits: Tensor, masks: Tensor) -> Categorical:
    return Categorical(logits=logits.masked_fill(masks == 0, -1e9), validate_args=False)


def returns_by_seat(
    seats: Tensor, values: Tensor, rewards: Tensor, dones: Tensor, gae_lambda: float
) -> Tensor:
    """[steps, envs] λ-returns, each backed up from the same seat's next turn or the hand's end."""
    returns, envs = torch.empty_like(values), torch.arange(values.shape[1])
    onward = torch.full_like(rewards[0], torch.nan)  # [envs, seats], unknown past the last step
    for t in reversed(range(len(values))):
        onward = torch.where(dones[t, :, None], rewards[t], onward)
        known = onward[envs, seats[t]]
        returns[t] = torch.where(known.isnan(), values[t], known)
        onward[envs, seats[t]] = values[t].lerp(returns[t], gae_lambda)
    return returns


def main(args: Args) -> stud_agents.Figure:
    torch.manual_seed(args.seed)
    rules = Rules(num_players=args.num_players)
    envs = BatchEnv(rules, args.num_envs, args.seed, observation="counts")
    step = envs.reset()
    agent = Agent(step.observation.shape[1])
    optimizer = torch.optim.Adam(agent.parameters(), fused=True)

    iterations = args.total_timesteps // (args.num_envs * args.num_steps)
    for iteration in range(iterations):
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - iteration / iterations)
        rows = []
        for _ in range(args.num_steps):
            observation, mask, seat = map(torch.from_numpy, step[:3])
            with torch.no_grad():
                logits, value = agent(observation)
            action = (policy := masked(logits, mask)).sample()
            step = envs.step(action.numpy())
            outcome = torch.from_numpy(step.rewards), torch.from_numpy(step.done)
            rows.append((observation, mask, action, policy.log_prob(action), seat, value, *outcome))
        *played, seats, values, rewards, dones = map(torch.stack, zip(*rows, strict=True))
        observations, masks, actions, log_probs = (column.flatten(0, 1) for column in played)
        returns = returns_by_seat(seats, values, rewards, dones, args.gae_lambda).flatten()
        advantages = returns - values.flatten()
        advantages = (advantages - advantages.mean()) / advantages.std()

        for _ in range(args.update_epochs):
            for batch in torch.randperm(len(returns)).chunk(args.num_minibatches):
                logits, value = agent(observations[batch])
                policy = masked(logits, masks[batch])
                ratio = (policy.log_prob(actions[batch]) - log_probs[batch]).exp()
                clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
                gain = torch.minimum(ratio * advantages[batch], clipped * advantages[batch]).mean()
                value_loss = (value - returns[batch]).square().mean()
                loss = args.vf_coef * value_loss - gain - args.ent_coef * policy.entropy().mean()
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
                optimizer.step()

    policy = stud_agents.as_policy(agent, envs)
    result = stud_agents.evaluate([policy, "yardstick"], hands=100_000).results[0]
    print(f"{result} msb/hand against yardstick")
    return result


if __name__ == "__main__":
    main(tyro.cli(Args))
