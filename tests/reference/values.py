"""Remakes the SciPy values in tests/suite/exact/chapters.rs and tests/suite/gallery.rs.

It shares no code with mhreport: rates come from adaptive quadrature over the proposal's
quantiles, and the rest from the chain on a dense grid. Run it with requirements.txt installed.
"""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import integrate, optimize, sparse, special, stats
from scipy.sparse.linalg import spsolve

Array = NDArray[np.float64]
LogDensity = Callable[[Array], Array]
# From states to a frozen SciPy distribution of their candidates.
Proposal = Callable[[Array], Any]

# The total-variation distance that ends a burn-in.
BURN_IN_DISTANCE = 0.01


@dataclass
class Sampler:
    log_p: LogDensity
    proposal: Proposal
    is_hastings: bool = True

    def acceptance(self, x: Array, y: Array) -> Array:
        log_ratio = self.log_p(y) - self.log_p(x)
        if self.is_hastings:
            log_ratio = log_ratio + self.proposal(y).logpdf(x) - self.proposal(x).logpdf(y)
        # NaN marks a candidate outside the support.
        return np.asarray(np.exp(np.minimum(0, np.nan_to_num(log_ratio, nan=-np.inf))))

    def rate(self, low: float, high: float, log_law: LogDensity | None = None) -> float:
        """The mean acceptance probability, with the state drawn from `log_law` or else the target."""
        quantiles = (np.arange(20_000) + 0.5) / 20_000

        def mass_and_accepted(at: float) -> Array:
            x = np.array([at])
            accepted = self.acceptance(x, self.proposal(x).ppf(quantiles)).mean()
            return np.asarray(np.exp((log_law or self.log_p)(x)) * [1, accepted])

        mass, accepted = integrate.quad_vec(mass_and_accepted, low, high, epsrel=1e-6, limit=60)[0]
        return float(accepted / mass)


class GridChain:
    """The sampler on the midpoints between `edges`. A repeated edge makes a start that is never entered again."""

    def __init__(self, sampler: Sampler, edges: Array, reach: float = np.inf) -> None:
        self.x, self.widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        first, last = np.searchsorted(self.x, [self.x - reach, self.x + reach])
        rows = np.repeat(np.arange(len(self.x)), last - first)
        columns = np.concatenate([np.arange(a, b) for a, b in zip(first, last, strict=True)])
        x, y = self.x[rows], self.x[columns]
        flows = sampler.proposal(x).pdf(y) * sampler.acceptance(x, y) * self.widths[columns]
        moves = sparse.csr_array((flows, (rows, columns)))
        self.matrix = moves + sparse.diags_array(1 - moves.sum(axis=1))
        self.rates = moves.sum(axis=1)
        self.target = np.exp(sampler.log_p(self.x)) * self.widths
        self.target /= self.target.sum()
        self.law = self.target

    def settle(self, steps: int) -> None:
        """Finds the long-run law of a wrong sampler."""
        for _ in range(steps):
            self.law = self.law @ self.matrix

    def standardised(self, values: Array) -> Array:
        centred = values - self.law @ values
        return np.asarray(centred / np.sqrt(self.law @ centred**2))

    def autocorrelation_1(self) -> float:
        z = self.standardised(self.x)
        return float(self.law @ (z * (self.matrix @ z)))

    def iat_bulk(self) -> float:
        """2 E[z g] - 1 for the normal scores z, where (I - P) g = z and g is 0 at the heaviest point."""
        ranks = np.clip(np.cumsum(self.law) - self.law / 2, 1e-15, 1 - 1e-15)
        z = self.standardised(special.ndtri(ranks))
        kept = np.flatnonzero((self.law > 1e-30) & (np.arange(len(z)) != self.law.argmax()))
        leaving = sparse.csr_array(self.matrix - sparse.diags_array(self.matrix.diagonal()))
        generator = sparse.csr_array(sparse.diags_array(leaving.sum(axis=1)) - leaving)
        g = spsolve(generator[kept][:, kept], z[kept])
        return float(2 * (self.law * z)[kept] @ g - 1)

    def burn_in(self, start: NDArray[Any]) -> int:
        law, steps = start / start.sum(), 0
        while np.abs(law - self.law).sum() / 2 > BURN_IN_DISTANCE:
            law, steps = law @ self.matrix, steps + 1
        return steps


def show(name: str, **values: float | Array) -> None:
    print(f"{name}:", ", ".join(f"{key} {float(value):.7g}" for key, value in values.items()), flush=True)


def walk(log_p: LogDensity, sd: float) -> Sampler:
    return Sampler(log_p, lambda x: stats.norm(x, sd), is_hastings=False)


def box_walk(log_p: LogDensity, half_width: float) -> Sampler:
    return Sampler(log_p, lambda x: stats.uniform(x - half_width, 2 * half_width), is_hastings=False)


def with_start(edges: Array, start: float) -> Array:
    return np.sort(np.append(edges[np.abs(edges - start) > 1e-9], [start, start]))


def bimodal() -> None:
    def log_p(x: Array) -> Array:
        return np.asarray(np.logaddexp(np.log(0.3) - 0.2 * x**2, np.log(0.7) - 0.2 * (x - 10) ** 2))

    for name, sampler in [("walk", walk(log_p, 10)), ("independent", Sampler(log_p, lambda _: stats.norm(0, 10)))]:
        chain = GridChain(sampler, with_start(np.linspace(-12, 22, 2001), 0))
        show(f"bimodal {name}", rate=sampler.rate(-12, 22), autocorrelation_1=chain.autocorrelation_1())
        show(f"bimodal {name}", iat_bulk=chain.iat_bulk(), burn_in=chain.burn_in(chain.widths == 0))


def step_size() -> None:
    def log_p(theta: Array) -> Array:
        return np.asarray(-5 * np.log(theta) - 1 / theta**2)

    def on_grid(step: float) -> GridChain:
        edges = list(np.linspace(0, 1, max(250, round(8 / step)) + 1))
        while edges[-1] < 300:
            edges.append(edges[-1] + min(step / 2, edges[1] * edges[-1]))
        return GridChain(walk(log_p, step), np.array(edges), reach=8 * step)

    for step in [0.01, 0.03, 0.1, 0.3, 1, 3, 10]:
        chain = on_grid(step)
        show(f"step_size {step}", rate=walk(log_p, step).rate(0.1, np.inf), iat_bulk=chain.iat_bulk())
        if step >= 0.1:
            show(f"step_size {step}", burn_in=chain.burn_in(chain.widths * (chain.x < 1)))
    best = optimize.minimize_scalar(lambda step: on_grid(step).iat_bulk(), bounds=(0.8, 1.1), options={"xatol": 2e-4})
    show("step_size best", step=float(best.x), rate=walk(log_p, float(best.x)).rate(0.1, np.inf))


def asymmetric() -> None:
    for name, is_hastings in [("correct", True), ("wrong", False)]:
        sampler = Sampler(lambda x: 2 * np.log(x) - x**2 / 2, lambda x: stats.expon(scale=x), is_hastings)
        chain = GridChain(sampler, with_start(np.linspace(0.01, 3, 2501) ** 2, 3))
        if not is_hastings:
            chain.settle(2_000)
        mean = chain.law @ chain.x
        show(f"asymmetric {name}", rate=chain.law @ chain.rates, autocorrelation_1=chain.autocorrelation_1())
        show(f"asymmetric {name}", iat_bulk=chain.iat_bulk(), burn_in=chain.burn_in(chain.widths == 0))
        show(f"asymmetric {name}", mean=mean, sd=np.sqrt(chain.law @ (chain.x - mean) ** 2))
        show(f"asymmetric {name}", tv_to_target=np.abs(chain.law - chain.target).sum() / 2)


def gallery() -> None:
    bell = stats.norm.logpdf
    show("beta_from_uniform", rate=Sampler(stats.beta(2.7, 6.3).logpdf, lambda _: stats.uniform()).rate(0, 1))
    for delta in [0.1, 1, 10]:
        show(f"uniform_walk {delta}", rate=box_walk(bell, delta).rate(-9, 9))
    rayleigh = stats.rayleigh(scale=4)
    show("rayleigh", rate=Sampler(rayleigh.logpdf, stats.chi2).rate(0, 36), mean=rayleigh.mean())
    for sigma in [0.05, 0.5, 2, 16]:
        show(f"student_steps {sigma}", rate=walk(stats.t(4).logpdf, sigma).rate(-np.inf, np.inf))
    show("four_starts", rate=walk(bell, 0.2).rate(-9, 9))
    # These two posteriors are normal, so a step counts only as a multiple of their sd.
    precision = 1 / 10 + 5
    mean = (5 / 10 + sum([9.37, 10.18, 9.16, 11.60, 10.33])) / precision
    show("normal_mean", rate=walk(bell, np.sqrt(2 * precision)).rate(-9, 9), mean=mean)
    for width in [0.01, 1, 100]:
        show(f"one_step {width}", rate=box_walk(bell, width * np.sqrt(1 + 0.75**-2)).rate(-9, 9))
    show("langevin", rate=Sampler(bell, lambda x: stats.norm(x - 1.5**2 / 2 * x, 1.5)).rate(-9, 9))


def uncorrected_samplers() -> None:
    def redrawn(x: Array) -> Any:
        return stats.truncnorm(-x, np.inf, loc=x)

    def multiplied(x: Array) -> Any:
        return stats.lognorm(1, scale=x)

    def log_redrawn_law(x: Array) -> Array:
        return np.asarray(gamma_2(x) + special.log_ndtr(x))

    # Without the correction, the law is the target times Φ(x) in the first case, and over x in the second.
    gamma_2, gamma_3 = stats.gamma(2).logpdf, stats.gamma(3).logpdf
    x = np.linspace(1e-9, 50, 100_001)
    show("redrawn_proposal corrected", rate=Sampler(gamma_2, redrawn).rate(0, 40))
    show("redrawn_proposal uncorrected", rate=Sampler(gamma_2, redrawn, False).rate(0, 40, log_redrawn_law))
    show("redrawn_proposal uncorrected", mean=np.average(x, weights=np.exp(log_redrawn_law(x))))
    show("forgotten_jacobian corrected", rate=Sampler(gamma_3, multiplied).rate(0, 40))
    show("forgotten_jacobian uncorrected", rate=Sampler(gamma_3, multiplied, False).rate(0, 40, gamma_2))


def bioassay() -> None:
    a, b = np.meshgrid(np.linspace(-8, 12, 801), np.linspace(-20, 80, 801))
    log_p = np.asarray(stats.multivariate_normal([0, 10], [[4, 12], [12, 100]]).logpdf(np.dstack([a, b])))
    with (Path(__file__).parents[2] / "examples/gallery/cases/doses.csv").open() as file:
        for row in csv.DictReader(file):
            risk = special.expit(a + b * float(row["dose"]))
            log_p += stats.binom.logpmf(int(row["deaths"]), int(row["animals"]), risk)
    for name, values in [("a", a), ("b", b)]:
        mean = np.average(values, weights=np.exp(log_p))
        show(f"bioassay {name}", mean=mean, sd=np.sqrt(np.average((values - mean) ** 2, weights=np.exp(log_p))))


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        for part in [bimodal, step_size, asymmetric, gallery, uncorrected_samplers, bioassay]:
            part()
