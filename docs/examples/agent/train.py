"""Trains agent.py on the first half of a log by the cross-entropy method, and prints its weights."""

import argparse
import json
import math
import random
import statistics
import sys

import agent
import gridsweep

CANDIDATES, ELITE = 16, 4


def cost(env: gridsweep.Env, weights: list[float], seed: int) -> float:
    """The logarithm of an episode's mean bounded slowdown, so that one crowded window does not decide."""
    observation, _ = env.reset(seed)
    while True:
        observation, reward, is_over, _, _ = env.step(agent.choose(weights, observation))
        if is_over:
            return math.log(-reward)


def train(env: gridsweep.Env, generations: int, windows: int) -> list[float]:
    rng = random.Random(1)
    means, spreads = [0.0] * agent.WEIGHT_COUNT, [1.0] * agent.WEIGHT_COUNT
    for generation in range(1, generations + 1):
        # All candidates of a generation play the same windows.
        seeds = [rng.randrange(2**31) for _ in range(windows)]
        candidates = [[rng.gauss(*normal) for normal in zip(means, spreads)] for _ in range(CANDIDATES)]
        candidates.sort(key=lambda weights: sum(cost(env, weights, seed) for seed in seeds))
        columns = list(zip(*candidates[:ELITE]))
        means = [statistics.fmean(column) for column in columns]
        spreads = [statistics.pstdev(column) + 0.5 / generation for column in columns]
        print(f"generation {generation}:", *(f"{mean:.2f}" for mean in means), file=sys.stderr)
    return means


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("trace", nargs="?", default="synthetic")
parser.add_argument("--generations", type=int, default=6)
parser.add_argument("--windows", type=int, default=8, help="on which each candidate is tried")
args = parser.parse_args()
with gridsweep.Env(trace=args.trace, part_to=0.5, window_jobs=256) as first_half:
    print(json.dumps(train(first_half, args.generations, args.windows)))
