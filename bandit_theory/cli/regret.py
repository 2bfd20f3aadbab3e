"""The ``regret`` command."""

import json
from typing import Annotated

from typer import Argument, Option

from bandit_theory.cli.progress import progress_bar


def regret(
    policy: Annotated[str, Argument(help="Such as ucb1, 'softelim(w=1)' or 'index(FORMULA)'.")],
    horizon: Annotated[str, Option(metavar="N", help="The number of pulls, such as 200 or 1e9.")],
    means: Annotated[str | None, Option(help="The arms' means, such as 0.6,0.4.")] = None,
    shuffle: Annotated[bool, Option("--shuffle", help="Put the means in random order.")] = False,
    prior: Annotated[str | None, Option(help="uniform or 'beta(a,b)', with --arms.")] = None,
    arms: Annotated[int | None, Option(help="The number of arms under a prior.")] = None,
    rewards: Annotated[str, Option(help="bernoulli, gaussian or 'beta(v=4)'.")] = "bernoulli",
    recommend: Annotated[str | None, Option(help="edp, eba or mpa: the simple regret.")] = None,
    gamma: Annotated[str | None, Option(metavar="G", help="A committing policy's Reg.")] = None,
    exact: Annotated[bool, Option("--exact", help="Evaluate exactly, or refuse.")] = False,
    runs: Annotated[str | None, Option(metavar="R", help="Simulate this many runs.")] = None,
    tolerance: Annotated[
        float | None, Option(help="Simulate until the interval is this narrow.")
    ] = None,
    seed: int = 0,
    jobs: Annotated[int | None, Option(help="Workers. By default, one for each core.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compute a policy's expected regret, exactly where that fits."""
    from bandit_theory.api.regret import regret

    with progress_bar("simulating") as update:
        result = regret(
            policy,
            horizon=horizon,
            means=means,
            shuffle=shuffle,
            prior=prior,
            arms=arms,
            rewards=rewards,
            recommend=recommend,
            gamma=gamma,
            exact=exact,
            runs=runs,
            tolerance=tolerance,
            seed=seed,
            jobs=jobs,
            progress=update,
        )
    print(json.dumps(result.to_json()) if as_json else result)
