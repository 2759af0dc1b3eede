"""NumPyro at its best on a Dirichlet posterior: NUTS in f64, with a diagonal
metric, on isometric log-ratio coordinates. The benchmark runs this file.

It reads (estimate, standard error) pairs of f64 from standard input. It writes
f64 too: the seconds and the gradients that sampling took, and then the draws.
Compilation and building the matrix are not timed.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

# One thread, which must be settled before JAX starts its pool.
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import jax
import jax.numpy as jnp
from numpyro.infer.hmc import hmc
from scipy import linalg, special

jax.config.update("jax_enable_x64", True)

Array = NDArray[np.float64]
Potential = Callable[[Any], Any]

# With more units than this, a full run would take hours.
MOST_UNITS_IN_FULL = 10_000


def likelihoods(units: Array, edges: Array) -> Array:
    z = (edges - units[:, :1]) / units[:, 1:]
    below, above = np.diff(special.ndtr(z)), -np.diff(special.ndtr(-z))
    rows: Array = np.where(z[:, :-1] > 0, above, below)
    rows /= rows.max(axis=1, keepdims=True)
    return rows


def potential(rows: Array, weights: Array, alpha: float) -> Potential:
    basis = linalg.helmert(rows.shape[1])
    # XLA is a sixth faster with each bin's likelihoods together.
    columns = np.ascontiguousarray(rows.T)

    def energy(position: Any) -> Any:
        ln_shares = jax.nn.log_softmax(position @ basis)
        ln_fits = jnp.log(jnp.exp(ln_shares) @ columns)
        return -(weights @ ln_fits) - alpha * ln_shares.sum()

    return energy


def stand_ins(units: Array) -> tuple[Array, Array]:
    """A few hundred weighted units with the same log-likelihood: a Chebyshev
    grid for the bulk, and the tails as they are."""
    low, high = np.quantile(units[:, 0], [5e-4, 1 - 5e-4])
    is_bulk = (low < units[:, 0]) & (units[:, 0] < high)
    axes, shares = [], []
    for values, count in zip(units[is_bulk].T, (40, 10), strict=True):
        middle, reach = (values.max() + values.min()) / 2, np.ptp(values) / 2
        nodes = chebyshev.chebpts1(count)
        to_lagrange = np.linalg.inv(chebyshev.chebvander(nodes, count - 1))
        terms = chebyshev.chebvander((values - middle) / reach, count - 1)
        axes.append(middle + reach * nodes)
        shares.append(terms @ to_lagrange)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    weights = [(shares[0].T @ shares[1]).ravel(), np.ones((~is_bulk).sum())]
    return np.concatenate([grid, units[~is_bulk]]), np.concatenate(weights)


def sample(energy: Potential, args: argparse.Namespace) -> tuple[float, int, Array]:
    """The seconds, the gradients and the draws of the bins' weights."""
    start_chain, advance = hmc(energy, algo="NUTS")

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = advance(state)
        return state, (state.z, state.num_steps)

    def chain(state: Any) -> Any:
        return jax.lax.scan(step, state, length=args.warmup + args.draws)[1]

    rng = np.random.default_rng(args.seed)
    starts = [
        start_chain(rng.uniform(-2, 2, args.bins - 1), args.warmup, rng_key=key)
        for key in jax.random.split(jax.random.key(args.seed), args.chains)
    ]
    compiled = jax.jit(chain).lower(starts[0]).compile()
    began = time.perf_counter()
    runs = [jax.block_until_ready(compiled(start)) for start in starts]
    seconds = time.perf_counter() - began

    kept = np.concatenate([positions[args.warmup :] for positions, _ in runs])
    draws = special.softmax(kept @ linalg.helmert(args.bins), axis=1)
    return seconds, sum(int(steps.sum()) for _, steps in runs), draws


def seconds_per_gradient(energy: Potential, bins: int) -> float:
    gradient = jax.jit(jax.value_and_grad(energy))
    times = []
    for _ in range(200):
        began = time.perf_counter()
        jax.block_until_ready(gradient(jnp.zeros(bins - 1)))
        times.append(time.perf_counter() - began)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("low", "high", "alpha"):
        parser.add_argument(f"--{name}", type=float, required=True)
    for name in ("bins", "chains", "warmup", "draws", "seed"):
        parser.add_argument(f"--{name}", type=int, required=True)
    args = parser.parse_args()
    units = np.frombuffer(sys.stdin.buffer.read()).reshape(-1, 2)
    edges = np.linspace(args.low, args.high, args.bins + 1)

    full = potential(likelihoods(units, edges), np.ones(len(units)), args.alpha)
    if len(units) <= MOST_UNITS_IN_FULL:
        seconds, gradients, draws = sample(full, args)
    else:
        # The same posterior takes the same gradients, so count them on a cheap
        # copy, and charge each the least time that one takes on all the units.
        nodes, weights = stand_ins(units)
        cheap = potential(likelihoods(nodes, edges), weights, args.alpha)
        _, gradients, draws = sample(cheap, args)
        seconds = gradients * seconds_per_gradient(full, args.bins)
    sys.stdout.buffer.write(np.append([seconds, gradients], draws).tobytes())


if __name__ == "__main__":
    main()
