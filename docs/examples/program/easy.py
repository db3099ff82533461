"""EASY backfilling as a policy for gridsweep's replay study. docs/programs.md has the protocol.

It starts every job when the built-in easy does, wherever jobs keep to their predictions.
It counts processors only, so it does not suit memory_per_processor.
"""

import json
import sys

queue = []  # the waiting jobs, oldest first
running = {}  # by id: (expected end, processors)


def reservation(size, now, free):
    """Return when `size` processors will be free, and how many others are free then."""
    shadow = now
    for end, processors in sorted(running.values()):
        if end > shadow:
            if free >= size:
                break
            shadow = end
        free += processors
    return shadow, free - size


def choose(now, free):
    """Take the jobs to start now out of the queue, and return their ids."""
    started = []

    def start(job):
        started.append(job["id"])
        running[job["id"]] = (now + job["predicted"], job["processors"])
        queue.remove(job)
        return free - job["processors"]

    while queue and queue[0]["processors"] <= free:
        free = start(queue[0])

    candidates = [job for job in queue if job["processors"] <= free]
    if candidates:
        shadow, spare = reservation(queue[0]["processors"], now, free)
        for job in candidates:
            if job["processors"] > free:
                continue
            if now + job["predicted"] <= shadow:
                free = start(job)
            elif job["processors"] <= spare:
                spare -= job["processors"]
                free = start(job)
    return started


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "begin":
        print("{}", flush=True)
    elif message["type"] == "pass":
        for job in message["finished"]:
            del running[job["id"]]
        queue += message["arrived"]
        started = choose(message["now"], message["free"]["processors"])
        print(json.dumps({"start": started}), flush=True)
