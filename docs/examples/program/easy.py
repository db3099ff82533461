"""EASY backfilling as a policy for gridsweep's replay study. docs/reference/programs.md has the protocol.

It starts every job when the built-in easy does, wherever jobs keep to their predictions.
It counts processors only, so it does not suit memory_per_processor.
"""

import json
import sys

Job = tuple[int, int, float]  # id, processors, predicted runtime

queue: list[Job] = []  # the waiting jobs, oldest first
running: dict[int, tuple[float, int]] = {}  # by id: (expected end, processors)


def reservation(size: int, now: float, free: int) -> tuple[float, int]:
    """Return when `size` processors will be free, and how many others are free then."""
    shadow = now
    for end, processors in sorted(running.values()):
        if end > shadow:
            if free >= size:
                break
            shadow = end
        free += processors
    return shadow, free - size


def choose(now: float, free: int) -> list[Job]:
    """Return the jobs to start now, and count them as running."""
    started = []
    shadow, spare = None, 0
    for job in queue:
        job_id, processors, predicted = job
        if processors > free:
            if shadow is None:
                shadow, spare = reservation(processors, now, free)
            continue
        if shadow is not None and now + predicted > shadow:
            if processors > spare:
                continue
            spare -= processors
        started.append(job)
        running[job_id] = (now + predicted, processors)
        free -= processors
    return started


def answer(line: str) -> None:
    sys.stdout.write(line + "\n")
    sys.stdout.flush()


decode = json.JSONDecoder().raw_decode
for line in sys.stdin:
    message = decode(line)[0]
    if message["type"] == "pass":
        for ended in message["finished"]:
            del running[ended["id"]]
        for new in message["arrived"]:
            queue.append((new["id"], new["processors"], new["predicted"]))
        ids = []
        for job in choose(message["now"], message["free"]["processors"]):
            queue.remove(job)
            ids.append(job[0])
        answer(f'{{"start":{ids}}}')
    elif message["type"] == "begin":
        answer('{"skip":true}')
