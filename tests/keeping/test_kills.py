"""Kill a process at seeded moments of its work. LONG_TESTS=1 makes it 200 kills in the six main jobs alone."""

import os
import random
import shutil
import signal
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from keeping.jobs import FOLDER, JOBS
from keeping.processes import Child
from keeping.states import LONG, standing
from sqlalchemy import Engine, event

import docman

KILLS = 34 if LONG else 2  # for each job
LONGEST_DELAY = 0.002  # seconds; lets a kill fall inside a commit or a file's writing, not only before it
_KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # on Windows, that one cannot be caught either


def run_until(report, run, arguments, last_step, delay):
    """Run a job, die soon after so many statements, commits and file operations, and else return their number."""
    steps, here = 0, str(Path.cwd())
    kill = threading.Timer(delay, os.kill, (os.getpid(), _KILL))

    def step(*_):
        nonlocal steps
        steps += 1
        if steps == last_step:
            kill.start() if delay else os.kill(os.getpid(), _KILL)

    def on_file(name, details):
        if name in ("open", "os.rename", "os.remove") and str(details[0]).startswith(here):
            step()

    event.listen(Engine, "before_cursor_execute", step)
    event.listen(Engine, "commit", step)
    sys.addaudithook(on_file)
    run(report, *arguments)
    kill.cancel()
    return steps


def trial(job, before, last_step, delay):
    """The number of steps if the job was not killed, and the outcome of running it again if it was."""
    shutil.rmtree(FOLDER)
    shutil.copytree("prepared", FOLDER)
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        arguments = job.begin(stack, patch)
        messages = Child(run_until, job.run, arguments, last_step, delay, reports=True).messages()
        steps = dict(messages).get("result")
        if steps is None:
            acknowledged = {(id, "default", name, "is") for kind, (id, name) in messages}
            assert labels_now() >= before | acknowledged
            job.run(lambda label: None, *arguments)
        with docman.open(FOLDER) as collection:
            outcome = job.outcome(collection)
            assert collection.check().problems == () and not list(collection.folder.rglob("*.partial"))
        return steps, outcome


def labels_now():
    """Read from a copy, so that the job itself is the first to open what the kill has left."""
    with docman.open(shutil.copytree(FOLDER, "looked at"), create=True) as copy:
        labels = standing(copy)
    shutil.rmtree("looked at")
    return labels


@pytest.mark.parametrize("name", JOBS)
def test_a_killed_job_loses_no_label_and_can_be_finished(name):
    job, chance = JOBS[name](), random.Random(name)
    with docman.open(FOLDER, create=True) as collection:
        job.prepare(collection)
    shutil.copytree(FOLDER, "prepared")
    before = labels_now()
    steps, undisturbed = trial(job, before, None, 0)

    kills = 0
    while kills < KILLS:
        moment = chance.randint(1, steps), chance.choice([0, chance.uniform(0, LONGEST_DELAY)])
        finished, outcome = trial(job, before, *moment)
        assert outcome == undisturbed, f"killed at step and delay {moment}"
        kills += finished is None
