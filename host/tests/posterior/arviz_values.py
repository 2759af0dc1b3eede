"""Writes arviz.json: generated draws, with ArviZ's diagnostics of them.

Run with `python arviz_values.py` after `pip install "arviz<1"`.
"""

import json
from pathlib import Path

import arviz as az
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
RNG = np.random.default_rng(5)


def autoregressive(correlation: float, chains: int, draws: int) -> Array:
    values = RNG.standard_normal((chains, draws))
    for draw in range(1, draws):
        values[:, draw] += correlation * values[:, draw - 1]
    return values


def trace(name: str, draws: Array) -> dict[str, object]:
    draws = draws.round(3)
    return {
        "name": name,
        "chains": len(draws),
        "values": draws.ravel().tolist(),
        "rhat": float(az.rhat(draws)),
        "ess_bulk": float(az.ess(draws, method="bulk")),
        "ess_tail": float(az.ess(draws, method="tail")),
        "mcse_mean": float(az.mcse(draws, method="mean")),
        "mcse_q10": float(az.mcse(draws, method="quantile", prob=0.1)),
    }


def ratios(name: str, ln_ratios: Array) -> dict[str, object]:
    ln_ratios = ln_ratios.round(4)
    ln_weights, k_hat = az.psislw(ln_ratios.copy())
    return {
        "name": name,
        "ln_ratios": ln_ratios.tolist(),
        "k_hat": float(k_hat),
        "ess": float(1 / np.exp(2 * ln_weights).sum()),
    }


def main() -> None:
    last = np.array([[0.0], [0.0], [0.0], [1.0]])
    traces = [
        trace("independent", autoregressive(0.0, 4, 100)),
        trace("sticky", autoregressive(0.9, 2, 400)),
        trace("antithetic", autoregressive(-0.5, 2, 200)),
        trace("one chain shifted", autoregressive(0.3, 4, 100) + last),
        trace("one chain wider", autoregressive(0.3, 4, 100) * (1 + 2 * last)),
        trace("heavy tails", RNG.standard_cauchy((3, 100))),
        trace("ties", autoregressive(0.5, 2, 151).round()),
    ]
    weights = [
        ratios(f"tail {shape}", shape * RNG.exponential(size=500))
        for shape in (0.2, 0.6, 1.2)
    ] + [ratios("bounded", -(RNG.standard_normal(500) ** 2) - RNG.random(500))]
    stored = {"arviz": az.__version__, "traces": traces, "weights": weights}
    text = json.dumps(stored, separators=(",", ":"))
    Path(__file__).with_name("arviz.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
