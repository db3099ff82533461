"""Reads a problem, then writes a point and reads its cost for each run, and last writes the best point."""
import json
import sys
from typing import Any

import optuna

optuna.logging.set_verbosity(optuna.logging.ERROR)


def coordinate(trial: optuna.trial.BaseTrial, dimension: int, choices: int) -> float:
    if choices == 0:
        return float(trial.suggest_float(str(dimension), 0, 1))
    return (int(trial.suggest_categorical(str(dimension), range(choices))) + 0.5) / choices


def send(trial: optuna.trial.BaseTrial, problem: dict[str, Any]) -> None:
    point = [coordinate(trial, d, n) for d, n in enumerate(problem["choices"])]
    print(json.dumps(point), flush=True)


while line := sys.stdin.readline():
    problem = json.loads(line)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=problem["seed"]))
    for _ in range(problem["budget"]):
        trial = study.ask()
        send(trial, problem)
        study.tell(trial, float(sys.stdin.readline()))
    send(study.best_trial, problem)
