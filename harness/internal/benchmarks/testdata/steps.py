"""Plays episodes on a log with random actions, and prints how many steps it took."""

import random
import sys

import gridsweep

program, trace, episodes = sys.argv[1:]
rng = random.Random(1)
steps = 0
with gridsweep.Env(program=program, trace=trace) as env:
    for seed in range(int(episodes)):
        env.reset(seed)
        is_over = False
        while not is_over:
            is_over = env.step(rng.getrandbits(2))[2]
            steps += 1
print(steps)
