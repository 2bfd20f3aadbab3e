"""Nelder and Mead's simplex method. scipy has it, but its import would double a cold start."""

from collections.abc import Callable, Sequence

Position = list[float]


def descend(
    score: Callable[[Position], float], start: Sequence[float], step: float, moves: int
) -> Position:
    """Return the best position found from a start, in at most so many moves.

    >>> round(descend(lambda x: (x[0] - 2) ** 2, [0.0], 1.0, 50)[0], 6)
    2.0
    """
    size = len(start)
    corners = [list(start)]
    corners += [[x + step * (k == axis) for k, x in enumerate(start)] for axis in range(size)]
    simplex = [(score(each), each) for each in corners]

    def towards(origin: Position, target: Position, share: float) -> tuple[float, Position]:
        position = [a + share * (b - a) for a, b in zip(origin, target, strict=True)]
        return score(position), position

    for _ in range(moves):
        simplex.sort(key=lambda corner: corner[0])
        (least, best), (most, worst) = simplex[0], simplex[-1]
        if most - least <= 1e-9 * abs(least) or best == worst:
            break
        centre = [sum(each[k] for _, each in simplex[:-1]) / size for k in range(size)]
        reflected = towards(centre, worst, -1)
        if reflected[0] < least:
            simplex[-1] = min(reflected, towards(centre, worst, -2))
        elif reflected[0] < simplex[-2][0]:
            simplex[-1] = reflected
        else:
            contracted = towards(centre, worst, -0.5 if reflected[0] < most else 0.5)
            if contracted[0] < min(most, reflected[0]):
                simplex[-1] = contracted
            else:
                simplex[1:] = [towards(best, each, 0.5) for _, each in simplex[1:]]
    return min(simplex)[1]
