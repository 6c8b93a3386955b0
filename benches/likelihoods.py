"""The logistic and mixture cases of sampler.rs as hand-written Numba loops: nanoseconds per step on one core."""

import time
from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[np.float64]
STEPS, REPEATS = 50_000, 5


@njit
def logistic(point: Array, dose: Array, died: Array) -> float:
    a, b = point
    total = -(a * a + b * b) / 200
    for row in range(dose.size):
        score = a + b * dose[row]
        total += died[row] * score - np.log1p(np.exp(score))
    return total


@njit
def mixture(point: Array, y: Array) -> float:
    w, m1, m2 = point
    if not 0 < w < 1:
        return -np.inf
    total = 0.0
    for value in y:
        total += np.log(w * np.exp(-0.5 * (value - m1) ** 2) + (1 - w) * np.exp(-0.5 * (value - m2) ** 2))
    return total


@njit
def walk(
    log_density: Callable[..., float], data: tuple[Array, ...], start: Array, sd: Array, rng: np.random.Generator
) -> Array:
    states, state, candidate = np.empty((STEPS, start.size)), start.copy(), start.copy()
    current = log_density(state, *data)
    for step in range(STEPS):
        for index in range(state.size):
            candidate[index] = state[index] + sd[index] * rng.standard_normal()
        proposed = log_density(candidate, *data)
        if np.log(rng.random()) < proposed - current:
            state, candidate, current = candidate, state, proposed
        states[step] = state
    return states


def main() -> None:
    u, v = (np.arange(1, 1001) * stride % 1 for stride in (0.7548776662466927, 0.5698402909980532))
    dose = 4 * u - 2
    died = (v < 1 / (1 + np.exp(-0.5 - dose))).astype(float)
    y = 0.55 * np.log(u / (1 - u)) + np.where(v < 0.3, 0, 4)
    for log_density, data, start, sd in (
        (logistic, (dose, died), [0.0, 1.0], [0.12, 0.12]),
        (mixture, (y,), [0.3, 0.0, 4.0], [0.02, 0.06, 0.06]),
    ):
        seconds = []
        # The first call compiles, and is not counted.
        for seed in range(1 + REPEATS):
            began = time.perf_counter()
            walk(log_density, data, np.array(start), np.array(sd), np.random.default_rng(seed))
            seconds.append(time.perf_counter() - began)
        print(f"{log_density.__name__}\t{np.median(seconds[1:]) / STEPS * 1e9:.1f}")


if __name__ == "__main__":
    main()
