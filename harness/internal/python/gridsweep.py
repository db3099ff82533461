"""Scheduling policies and learning agents for gridsweep's replay study.

`gridsweep python > gridsweep.py` writes this module, and docs/guides/python.md describes it.

    run(policy)   makes a function of a Machine the policy of a run in a sweep.
    Env(...)      offers reset and step, to train an agent on windows of a log.
    play(agent)   makes a trained agent the policy of a run in a sweep.

Times are in seconds, and memory is in KB.
"""

from __future__ import annotations

import json
import operator
import os
import random
import subprocess
import sys
from typing import IO, Any, Callable, Iterable

__all__ = ["FEATURES", "Env", "Job", "Machine", "Observation", "play", "run"]

_Message = dict[str, Any]
_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(separators=(",", ":")).encode


class Job:
    """What a scheduler knows of a job, which is not its real runtime."""

    id: int  # counts from 0 in the order of arrival
    submit: float
    predicted: float  # the runtime by the parameter estimator, as on arrival
    requested: float  # 0 where the log has none
    processors: int
    memory: int
    gpus: int
    nodes: int
    partition: int
    partition_name: str = ""
    account: str = ""
    user: int  # negative where the log has none, as queue is
    queue: int
    start: float  # of a running job

    def __init__(self, fields: _Message) -> None:
        self.__dict__ = fields

    def __repr__(self) -> str:
        return f"Job({self.__dict__})"


class _Link:
    """The lines of JSON to and from gridsweep."""

    def __init__(self, source: IO[bytes], sink: IO[bytes]) -> None:
        self._source = source
        self._sink = sink

    def send(self, message: _Message) -> None:
        self._sink.write((_encode(message) + "\n").encode())
        self._sink.flush()

    def receive(self) -> _Message:
        line = self._source.readline()
        if not line:
            raise RuntimeError("gridsweep has ended")
        message: _Message = _decode(line.decode())[0]
        if message["type"] == "error":
            raise RuntimeError(message["message"])
        return message


class Machine:
    """What a policy sees and does in a pass. One Machine lasts for a whole run."""

    def __init__(self, link: _Link, skip: bool) -> None:
        begin = link.receive()
        self.seed: int = begin["seed"]
        self.params: dict[str, float | str | bool] = begin["params"]
        self.processors: int = begin["capacity"]["processors"]
        self.now = 0.0
        self.clock: dict[str, float] = {}  # hour, weekday, carbon_intensity and price
        self.free = 0  # processors
        self.free_memory = 0
        self.free_gpus = 0
        # What the policy puts here is stored with the run. The spec declares the names.
        self.metrics: dict[str, float] = {}

        self._link = link
        self._waiting: dict[int, Job] = {}
        self._running: dict[int, Job] = {}
        # Outside a plain pool only gridsweep knows what fits, so each action is sent at once.
        self._is_pooled: bool = begin["pooled"]
        self._fitting: set[int] = set()
        self._answer: _Message = {"fits": not self._is_pooled, "skip": skip, "clock": True, "metrics": True}

    @property
    def waiting(self) -> list[Job]:
        """The waiting jobs, oldest first, in a new list."""
        return list(self._waiting.values())

    @property
    def running(self) -> list[Job]:
        """The running jobs, in a new list."""
        return list(self._running.values())

    def fits(self, job: Job) -> bool:
        """Report whether a waiting job could start now. After backfill none can."""
        if "backfill" in self._answer:
            return False
        if self._is_pooled:
            return job.processors <= self.free and job.memory <= self.free_memory
        return job.id in self._fitting

    def start(self, job: Job) -> None:
        """Start a waiting job that fits."""
        if job.id not in self._waiting or not self.fits(job):
            raise ValueError(f"{job} cannot start: it does not fit, is not waiting, or comes after backfill")
        self._mark_started(job.id)
        self.free -= job.processors
        self.free_memory -= job.memory
        self._act("start", job)

    def stop(self, job: Job) -> None:
        """Stop a job that was running before this pass. It keeps its work, and waits again."""
        if job.id not in self._running or "backfill" in self._answer:
            raise ValueError(f"{job} cannot stop: it is not running, or comes after backfill")
        self._mark_waiting(self._running.pop(job.id))
        self.free += job.processors
        self.free_memory += job.memory
        self._act("stop", job)

    def backfill(self, head: Job, candidates: Iterable[Job] | None = None) -> None:
        """End the pass as EASY does: reserve for head, and start each candidate that cannot delay it.

        The candidates are tried in order, and are by default all waiting jobs.
        """
        if candidates is None:
            candidates = self._waiting.values()
        if "backfill" in self._answer:
            raise ValueError("a pass has only one backfill")
        self._answer["backfill"] = [head.id] + [job.id for job in candidates if self.fits(job)]

    def wake(self, time: float) -> None:
        """Ask for a pass at a later time, in place of any that was asked for before."""
        self._answer["wake"] = time

    def _mark_started(self, job_id: int) -> None:
        job = self._running[job_id] = self._waiting.pop(job_id)
        job.start = self.now

    def _mark_waiting(self, job: Job) -> None:
        is_youngest = job.id > next(reversed(self._waiting), -1)
        self._waiting[job.id] = job
        if not is_youngest:
            self._waiting = dict(sorted(self._waiting.items()))

    def _act(self, action: str, job: Job) -> None:
        self._answer.setdefault(action, []).append(job.id)
        if not self._is_pooled:
            self._answer["again"] = True
            self._next_pass()

    def _next_pass(self) -> bool:
        """Send the answer and take in the news. Return False if the run is over."""
        self._link.send(self._answer)
        self._answer = {}
        message = self._link.receive()
        if message["type"] == "end":
            self._link.send({"metrics": self.metrics})
            return False
        if message["type"] != "pass":
            raise RuntimeError("this module makes policies, which cannot be the value of routing")
        for job_id in message["backfilled"]:
            self._mark_started(job_id)
        for ended in message["finished"]:
            del self._running[ended["id"]]
        for job_id in message.get("withdrawn", ()):
            del self._waiting[job_id]
        for fields in message["arrived"]:
            self._mark_waiting(Job(fields))
        free = message["free"]
        self.now = message["now"]
        self.clock = message["clock"]
        self.free = free["processors"]
        self.free_memory = free["memory"]
        self.free_gpus = free["gpus"]
        if not self._is_pooled:
            self._fitting = set(message["fits"])
        return True

    def _has_choice(self) -> bool:
        return any(map(self.fits, self._waiting.values()))


def run(policy: Callable[[Machine], None], skip: bool = False) -> None:
    """Call the policy for each pass of the run that gridsweep started this process for.

    With skip there is no pass while no waiting job fits, which is faster and suits a policy that only starts jobs.
    From here on print writes to standard error, since standard output carries the answers.
    """
    link = _Link(sys.stdin.buffer, os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    machine = Machine(link, skip)
    while machine._next_pass():
        policy(machine)


FEATURES = ("wait", "predicted", "processors", "fits", "free")
# An observation has a row of FEATURES for each of the oldest waiting jobs, and then rows of zeros.
Observation = list[tuple[float, ...]]
_EMPTY_SLOT = (0.0,) * len(FEATURES)


def _observe(machine: Machine, slots: int) -> Observation:
    now, free, fits = machine.now, machine.free, machine.fits
    rows: Observation = [
        (now - job.submit, job.predicted, job.processors, float(fits(job)), free) for job in machine.waiting[:slots]
    ]
    return rows + [_EMPTY_SLOT] * (slots - len(rows))


def _take(machine: Machine, action: int, slots: int) -> None:
    slot = operator.index(action)
    if not 0 <= slot < slots:
        raise ValueError(f"the action must be from 0 to {slots - 1}, not {slot}")
    waiting = machine.waiting
    job = waiting[slot if slot < len(waiting) else 0]
    if machine.fits(job):
        machine.start(job)
    else:
        machine.backfill(job)


def play(agent: Callable[[Observation], int], slots: int = 16) -> None:
    """Like run, for an agent that takes the observations of an Env and gives its actions."""

    def policy(machine: Machine) -> None:
        while machine._has_choice():
            _take(machine, agent(_observe(machine, slots)), slots)

    run(policy, skip=True)


class Env:
    """Episodes of the replay study, with reset and step in the shape of Gymnasium's.

    An action is a slot of the observation. Its job starts if it fits. Otherwise it gets the reservation,
    the other jobs are backfilled, and time moves on. An empty slot stands for slot 0, so the action 0 is EASY.
    The reward is 0 until the last step. There it is the metric `reward`, negated if lower is better.

    Params are the study's. Without a spec each episode is a window of 256 jobs that opens anywhere in the log.
    """

    def __init__(
        self,
        spec: str | os.PathLike[str] | None = None,
        *,
        slots: int = 16,
        reward: str = "mean_bounded_slowdown",
        program: str = "gridsweep",
        **params: object,
    ) -> None:
        command = [program, "episodes", f"--reward={reward}"]
        if spec is not None:
            command.append(os.path.abspath(spec))
        elif params.setdefault("resample", "windows") == "windows":
            params.setdefault("windows", "drawn")
            if "window_days" not in params:
                params.setdefault("window_jobs", 256)
        command += [f"--set={name}={value}" for name, value in params.items()]
        self.slots = slots
        # The machine of the episode that is under way, for observations of your own.
        self.machine: Machine | None = None
        self._seeds = random.Random()
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        self._link = _Link(self._process.stdout, self._process.stdin)
        try:
            self._link.receive()
        except RuntimeError:
            self.close()
            raise

    def reset(self, seed: int | None = None, options: object = None) -> tuple[Observation, dict[str, float]]:
        """Begin an episode. It has the jobs of a sweep's run with that seed, and the seed decides those of later resets."""
        if seed is None:
            seed = self._seeds.randrange(1, 2**31 - 1)
        else:
            seed = operator.index(seed)
            self._seeds.seed(seed)
        self._link.send({"reset": seed})
        self.machine = Machine(self._link, skip=True)
        observation, _, _, _, info = self._advance(self.machine)
        return observation, info

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, float]]:
        """Return the observation, the reward, whether the episode is over, False, and at its end all of its metrics."""
        if self.machine is None:
            raise RuntimeError("no episode is under way; call reset")
        _take(self.machine, action, self.slots)
        return self._advance(self.machine)

    def _advance(self, machine: Machine) -> tuple[Observation, float, bool, bool, dict[str, float]]:
        while not machine._has_choice():
            if not machine._next_pass():
                self.machine = None
                result = self._link.receive()
                return [_EMPTY_SLOT] * self.slots, float(result["reward"]), True, False, result["metrics"]
        return _observe(machine, self.slots), 0.0, False, False, {}

    def close(self) -> None:
        """End the process that simulates."""
        if self._process.returncode is None:
            # A forked worker may hold a copy of its input, so closing that would not be enough.
            self._process.kill()
            self._process.communicate()

    def __enter__(self) -> Env:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
