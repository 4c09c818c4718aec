"""Makes unseeded draws repeat themselves."""

import random

import numpy as np


def seed() -> None:
    """So that a regrade repeats itself, and no task depends on the draws of another."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
