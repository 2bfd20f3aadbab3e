import numpy as np
import pytest
from scipy import stats

from bandit_theory.evaluate.simulate.native import lanes
from bandit_theory.evaluate.simulate.native.code import INTEGER, Code, NativeFunction
from bandit_theory.evaluate.simulate.native.draws import Stream
from bandit_theory.evaluate.simulate.native.lanes import F32, F64, U32, WIDTH

EDGES = [0.0, 1.0, -1.0, np.inf, -np.inf, np.nan, 1e300, -1e300]


def vectorized(emit, working=F64):
    """Compile emit(stream, x, y) into a function of two arrays."""
    code = Code(["x", "y", "out", "state"], ["count"])
    x, y, out, state, count = code.arguments.values()
    stream = Stream(code, [code.cell(state, word, U32) for word in range(4)], working)
    with code.loop(0, count) as row:
        value = emit(stream, code.cell(x, row).get(), code.cell(y, row).get())
        code.cell(out, row).set(value.astype(F64))
    code.builder.ret(INTEGER(0))
    function = NativeFunction(code)

    def run(x, y=0.0, state=None):
        x, y = (np.array(each, float) for each in np.broadcast_arrays(x, y))
        out = np.empty_like(x)
        if state is None:
            state = np.random.default_rng(0).bit_generator.random_raw(4 * WIDTH)
        function(x=x, y=y, out=out, state=state, count=len(x) // WIDTH)
        return out

    return run


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("exp", np.linspace(-700, 700, 80_000)),
        ("log", np.geomspace(1e-300, 1e300, 80_000)),
        ("log", np.linspace(0.5, 2, 80_000)),
    ],
)
def test_exp_and_log_agree_with_numpy_to_the_last_places(name, points):
    ours = vectorized(lambda _, x, y: getattr(lanes, name)(x))
    points = np.concatenate([points, np.tile(EDGES, WIDTH)])
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(ours(points), getattr(np, name)(points), rtol=1e-15)


def test_exp_in_float32_errs_no_more_than_the_manual_says():
    distance = np.linspace(0, 87, 800_000)
    weights = vectorized(lambda _, x, y: lanes.exp_of_negative(x.astype(F32)))(-distance)
    assert (abs(np.log(weights) + distance) <= 4e-7 * (1 + distance)).all()


def test_powers_keep_their_signs_and_domains():
    base, exponent = (a.ravel() for a in np.meshgrid(*[np.arange(-4, 4, 0.5)] * 2))
    ours = vectorized(lambda _, x, y: lanes.power(x, y))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(ours(base, exponent), base**exponent, rtol=1e-14)


def test_the_generator_is_xoshiro128_plus():
    def plain(s):
        while True:
            yield ((s[0] + s[3]) % 2**32 // 2 + 0.5) / 2**31
            t = (s[1] << 9) % 2**32
            s[2] ^= s[0]
            s[3] ^= s[1]
            s[1] ^= s[2]
            s[0] ^= s[3]
            s[2] ^= t
            s[3] = (s[3] << 11) % 2**32 | s[3] >> 21

    state = np.random.default_rng(1).bit_generator.random_raw((4, WIDTH))
    expected = plain(state.view(np.uint32)[:, 3].tolist())
    drawn = vectorized(lambda stream, x, y: stream.uniform(), F32)(
        np.zeros(50 * WIDTH), state=state
    )
    assert drawn[3::WIDTH].tolist() == [next(expected) for _ in range(50)]


@pytest.mark.parametrize("working", [F32, F64], ids=str)
def test_normal_draws_are_normal(working):
    drawn = vectorized(lambda stream, x, y: stream.normal(), working)(np.zeros(400_000))
    assert stats.kstest(drawn, "norm").pvalue > 1e-3


@pytest.fixture(scope="module", params=[F32, F64], ids=str)
def beta(request):
    return vectorized(lambda stream, a, b: stream.beta(a, b), request.param)


@pytest.mark.parametrize(
    ("a", "b"), [(1, 1), (1, 7), (1.01, 2), (2.4, 1.6), (0.2, 3.8), (0.5, 0.7), (900, 300)]
)
def test_beta_draws_follow_the_beta_law(beta, a, b):
    assert stats.kstest(beta(np.full(400_000, a), b), stats.beta(a, b).cdf).pvalue > 1e-3


def test_beta_draws_at_the_edges_of_their_shapes(beta):
    ones = np.ones(80_000)
    assert (beta(0 * ones, 4) == 0).all()
    assert (beta(4 * ones, 0) == 1).all()
    assert np.isnan(beta(-ones, 1)).all()
    assert beta(1e-6 * ones, 3e-6).mean() == pytest.approx(0.25, abs=0.006)
