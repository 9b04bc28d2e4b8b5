"""Data sets, networks, losses and the training loop. All but the data set need the `train` extra."""
