"""A small agent: it gives each waiting job a weighted score, and chooses the highest.

As a program it is a policy for a sweep: python3 agent.py WEIGHTS. train.py finds the weights.
"""

import json
import sys
from math import log, log1p

import gridsweep

WEIGHT_COUNT = 4


def choose(weights: list[float], observation: gridsweep.Observation) -> int:
    of_wait, of_runtime, of_size, of_fitting = weights
    scores = [
        of_wait * log1p(wait) + of_runtime * log1p(predicted) + of_size * log(processors) + of_fitting * fits
        for wait, predicted, processors, fits, _ in observation
        if processors > 0
    ]
    return scores.index(max(scores))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        trained = json.load(file)
    gridsweep.play(lambda observation: choose(trained, observation))
