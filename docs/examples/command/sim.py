"""A queue with several servers, as an example of a simulator that gridsweep sweeps."""

import argparse
import heapq
import json
import random

CUSTOMERS, BINS = 4000, 100

parser = argparse.ArgumentParser()
parser.add_argument("--load", type=float, required=True)
parser.add_argument("--servers", type=int, required=True)
parser.add_argument("--seed", type=int, required=True)
args = parser.parse_args()

rng = random.Random(args.seed)
free_at = [0.0] * args.servers
now = 0.0
waits: list[float] = []
for _ in range(CUSTOMERS):
    now += rng.expovariate(args.load * args.servers)
    start = max(now, free_at[0])
    heapq.heapreplace(free_at, start + rng.expovariate(1))
    waits.append(start - now)

# A list is a series, from which gridsweep cuts the warm-up; a number is a metric of the whole run.
size = CUSTOMERS // BINS
series = [sum(waits[i : i + size]) / size for i in range(0, CUSTOMERS, size)]
print(json.dumps({"mean_wait": series, "max_wait": max(waits)}))
