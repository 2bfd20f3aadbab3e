"""The NumPy and JAX (jit + vmap + scan) simulators that ``simulation.py`` is timed against.

Policies (t = pulls so far, T = pulls of an arm, S = its total reward)
    ucb1      each arm once, then argmax S/T + sqrt(2 ln t / T); ties go to the lowest index
    ts        argmax of Beta(1 + S, 1 + T - S) draws
    softelim  each arm once, then pi ~ exp(-2 (max muhat - muhat)^2 T)
    exp3      Auer et al. (2002): pi = (1 - g) softmax(g Shat / K) + g / K, where Shat is the
              importance-weighted reward and g = min(1, sqrt(K ln K / ((e - 1) n)))
"""

import math

import numpy as np


def exp3_gamma(k, n):
    return min(1.0, math.sqrt(k * math.log(k) / ((math.e - 1) * n)))


# NumPy: state is (runs, K); a policy returns (arms, weight given to the reward).


def np_sample(weights, rng):
    cdf = weights.cumsum(axis=1)
    u = rng.random((len(cdf), 1)) * cdf[:, -1:]
    return (cdf[:, :-1] <= u).sum(axis=1)


def np_ucb1(S, T, t, n, rng):
    if t < S.shape[1]:
        return t, 1.0
    return (S / T + np.sqrt(2 * math.log(t) / T)).argmax(axis=1), 1.0


def np_ts(S, T, t, n, rng):
    return rng.beta(1 + S, 1 + T - S).argmax(axis=1), 1.0


def np_softelim(S, T, t, n, rng):
    if t < S.shape[1]:
        return t, 1.0
    muhat = S / T
    gap = muhat.max(axis=1, keepdims=True) - muhat
    return np_sample(np.exp(-2 * gap**2 * T), rng), 1.0


def np_exp3(S, T, t, n, rng):
    k = S.shape[1]
    g = exp3_gamma(k, n)
    w = np.exp(g / k * (S - S.max(axis=1, keepdims=True)))
    pi = (1 - g) * w / w.sum(axis=1, keepdims=True) + g / k
    arms = np_sample(pi, rng)
    return arms, 1 / pi[np.arange(len(pi)), arms]


def numpy_simulator(name, n):
    """Return simulate(means, seed) -> pseudo-regret of each run."""
    policy = {"ucb1": np_ucb1, "ts": np_ts, "softelim": np_softelim, "exp3": np_exp3}[name]

    def simulate(means, seed):
        rng = np.random.default_rng(seed)
        rows = np.arange(len(means))
        S, T = np.zeros(means.shape), np.zeros(means.shape)
        for t in range(n):
            arms, weight = policy(S, T, t, n, rng)
            S[rows, arms] += weight * (rng.random(len(rows)) < means[rows, arms])
            T[rows, arms] += 1
        return (T * (means.max(axis=1, keepdims=True) - means)).sum(axis=1)

    return simulate


# JAX: written for one run (state is (K,)), scanned over rounds, vmapped over runs.


def jax_simulator(name, n):
    """Return simulate(means, seed) -> pseudo-regret of each run, in float32."""
    import jax
    import jax.numpy as jnp

    def sample(weights, u):
        cdf = jnp.cumsum(weights)
        return jnp.sum(cdf[:-1] <= u * cdf[-1])

    def ucb1(S, T, t, u, key):
        index = S / T + jnp.sqrt(2 * jnp.log(t) / T)
        return jnp.where(t < len(S), t, jnp.argmax(index)), 1.0

    def ts(S, T, t, u, key):
        return jnp.argmax(jax.random.beta(jax.random.fold_in(key, t), 1 + S, 1 + T - S)), 1.0

    def softelim(S, T, t, u, key):
        muhat = S / jnp.maximum(T, 1)
        weights = jnp.exp(-2 * (muhat.max() - muhat) ** 2 * T)
        return jnp.where(t < len(S), t, sample(weights, u)), 1.0

    def exp3(S, T, t, u, key):
        k = len(S)
        g = exp3_gamma(k, n)
        pi = (1 - g) * jax.nn.softmax(g / k * S) + g / k
        arm = sample(pi, u)
        return arm, 1 / pi[arm]

    policy = {"ucb1": ucb1, "ts": ts, "softelim": softelim, "exp3": exp3}[name]

    def one_run(mu, key):
        reward_key, arm_key, policy_key = jax.random.split(key, 3)

        def step(state, inputs):
            (S, T), (t, u_reward, u_arm) = state, inputs
            arm, weight = policy(S, T, t, u_arm, policy_key)
            hot = jnp.arange(len(mu)) == arm
            return (S + weight * (hot & (u_reward < mu)), T + hot), None

        # Uniforms are drawn ahead of the scan; XLA drops the ones a policy does not use.
        uniforms = [jax.random.uniform(k, (n,)) for k in (reward_key, arm_key)]
        zeros = jnp.zeros_like(mu)
        (_, T), _ = jax.lax.scan(step, (zeros, zeros), (jnp.arange(n), *uniforms))
        return jnp.sum(T * (mu.max() - mu))

    @jax.jit
    def batch(means, seed):
        return jax.vmap(one_run)(means, jax.random.split(jax.random.key(seed), len(means)))

    return lambda means, seed: np.asarray(batch(means, seed), dtype=float)
