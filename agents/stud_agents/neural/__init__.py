"""What the torch learners share: features, networks, rollouts and memories."""
