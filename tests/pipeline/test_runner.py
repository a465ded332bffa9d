"""Threads and a Dask cluster give the same results as one thread."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from reportgen.config import load
from reportgen.errors import ConfigError, DataError
from reportgen.pipeline.compute import compute
from reportgen.pipeline.runner import Runner
from reportgen.publish.agreement import disagreements
from reportgen.results import encode

pytestmark = pytest.mark.usefixtures("files_apart")

CONFIG = """
datasets:
  - name: scores
    path: part-*.parquet
    task: binary
    truth: t
    models: {a: {score: a}, b: {score: b, thresholds: [{best: f1}]}}
    slices: [site]
    explore: [site, guess, patient]
  - {name: numbers, path: part-*.parquet, task: regression, truth: a, prediction: b, cluster: patient}
  - {name: classes, path: part-*.parquet, task: multiclass, truth: site, prediction: guess}
  - name: questions
    path: part-*.parquet
    task: binary
    truth: t
    score: a
    where: {guess: {not: z}}
    abstain: {min: 0.45, max: 0.55}
    grades: {column: guess}
    runs: site
    slices: [{column: guess, reference: w}]
    weight: {column: b, kind: sampling}
  - {name: drift, path: part-*.parquet, task: regression, truth: a, quantiles: {0.1: b, 0.9: a}, reference: numbers}
  - name: levels
    path: part-*.parquet
    task: multiclass
    truth: site
    prediction: guess
    label_confidence: a
    hierarchy: {first: [w, x]}
    rename: {z: y}
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("parts"), np.random.default_rng(5)
    for number in range(12):
        columns = {name: random.random(500) for name in "ab"} | {"patient": random.integers(0, 900, 500)}
        columns |= {name: random.choice(list("wxyz"), 500) for name in ("site", "guess")}
        chances = np.where(columns["site"] == "w", 1 - columns["a"], columns["a"])  # a weak spot
        pd.DataFrame(columns | {"t": random.random(500) < chances}).to_parquet(folder / f"part-{number}.parquet")
    (folder / "reportgen.yml").write_text(CONFIG)
    return load(folder / "reportgen.yml")


@pytest.fixture(scope="module")
def local(config):
    return compute(config, Runner(jobs=1))


def test_jobs_do_not_change_a_byte(config, local):
    assert encode(compute(config, Runner(jobs=5))) == encode(local)


def test_progress_counts_the_rows(config):
    said = []
    compute(config, Runner(jobs=1, progress=said.append))
    assert "classes: reading, 6,000 rows" in said


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler on loopback, and two worker processes that no one restarts."""
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address="127.0.0.1:0") as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += [
            "--host=127.0.0.1",
            "--nthreads=1",
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        command += [f"--local-directory={tmp_path_factory.mktemp('dask')}"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_local_results(config, local, cluster):
    assert local["datasets"]["scores"]["models"]["a"]["weak_spots"]
    with Runner(scheduler=cluster[0]) as runner:
        assert list(disagreements(local, compute(config, runner))) == []


def test_bad_data_on_a_worker_is_told_as_it_is_here(cluster, tmp_path):
    (tmp_path / "d.csv").write_text("t,s\n1,0.5\n0,high\n")
    (tmp_path / "c.yml").write_text("datasets: [{name: d, path: d.csv, task: binary, truth: t, score: s}]")
    with Runner(scheduler=cluster[0]) as runner, pytest.raises(DataError, match=r"d\.csv:3"):
        compute(load(tmp_path / "c.yml"), runner)


def test_a_worker_killed_midway_changes_nothing(config, local, cluster):
    address, workers = cluster

    def kill_after_the_first_parts(text):
        if text == "scores: reading, 1,500 rows":
            os.kill(workers[0].pid, signal.SIGKILL)
            time.sleep(0.1)

    with Runner(scheduler=address, progress=kill_after_the_first_parts) as runner:
        assert list(disagreements(local, compute(config, runner))) == []
    assert workers[0].poll() == -signal.SIGKILL


def test_an_address_that_is_not_a_scheduler():
    with pytest.raises(ConfigError, match="No Dask scheduler"), Runner(scheduler="nonsense://127.0.0.1:1"):
        pass
