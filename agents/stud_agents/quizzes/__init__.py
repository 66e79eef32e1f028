"""Single decisions with the value of every action, for training and scoring language models."""
