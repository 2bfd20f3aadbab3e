import os
import signal
import threading
from dataclasses import replace

import pytest

from bandit_theory.evaluate.simulate import simulate
from bandit_theory.evaluate.simulate.sampling import Experiment, running_totals
from bandit_theory.evaluate.simulate.values import run_values
from bandit_theory.model.instances import BetaPrior, Instance
from bandit_theory.model.library import etc, softelim, thompson, ucb1
from bandit_theory.model.quantities import Regret

TWO = Instance([0.6, 0.4])


@pytest.mark.parametrize("policy", [thompson, softelim(1), etc(3)], ids=str)
def test_a_seed_gives_the_same_result_for_any_number_of_jobs(policy):
    def result(seed, jobs):
        return simulate(Regret(policy, 20), BetaPrior(4), runs=70_001, seed=seed, jobs=jobs)

    assert result(5, 1) == result(5, 2) == result(5, 7) != result(6, 1)


def test_stopping_early_does_not_depend_on_the_jobs_either():
    options = {"runs": 10**9, "seed": 0, "until": lambda so_far: so_far.stderr < 0.003}
    one, three = (simulate(Regret(ucb1, 50), TWO, jobs=jobs, **options) for jobs in (1, 3))
    assert one == three


def test_a_worker_that_dies_mid_run_changes_nothing(tmp_path):
    marker, parent = tmp_path / "died", os.getpid()

    def measure(draw):
        if os.getpid() != parent and draw.seed.spawn_key == (2,) and not marker.exists():
            marker.touch()
            os._exit(9)
        return [run_values(Regret(ucb1, 20), draw)]

    experiment = Experiment(measure, TWO, batch_size=100, runs=550, seed=0)
    disturbed = list(running_totals(replace(experiment, in_processes=True), jobs=2))
    assert marker.exists()
    assert disturbed == list(running_totals(experiment, jobs=1))


def test_an_interrupt_ends_threads_that_are_deep_in_a_run():
    def measure(draw):
        if draw.seed.spawn_key == (0,):
            raise KeyboardInterrupt
        return [run_values(Regret(ucb1, 10**14), draw)]

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        list(running_totals(Experiment(measure, TWO, 16, 160, 0), jobs=2))
    assert threading.active_count() <= before


def test_a_dask_cluster_gives_the_same_result_even_if_it_loses_a_worker():
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    quantity, options = Regret(softelim(1), 50), {"runs": 400_000, "seed": 4}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        victims = [next(iter(cluster.workers.values())).pid]

        def lose_a_worker(done, total):
            while victims:
                os.kill(victims.pop(), signal.SIGTERM)

        address = cluster.scheduler_address
        remote = simulate(quantity, TWO, scheduler=address, progress=lose_a_worker, **options)
    assert not victims
    assert remote == simulate(quantity, TWO, **options)
