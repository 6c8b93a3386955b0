"""Times each command on generated projects of growing size, and prints the table in docs/performance.md.

Usage: python benches/scale.py MHREPORT
"""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from compare import REPOSITORY, measure

# Files come in pieces, because a child process's peak memory starts from this one's.
Project = dict[str, Iterable[str]]


def case(target: str, run: str, top: str = "") -> str:
    """A case file from its lines, which are separated by semicolons."""
    return f"{top}\n[target]\n{target}\n[[run]]\nname = 'walk'\n{run}\n".replace("; ", "\n")


def walk(steps: int, step: float = 1.3, power: float = 3) -> str:
    target = f"density = 'x^{power} * exp(-x^1.5)'; support.x = [0, inf]"
    return case(target, f"proposal = 'normal(x, sd = {step})'; start = 1; steps = {steps}")


def regression(rows: int, likelihood: str, variables: dict[str, float]) -> Project:
    noise = random.Random(1).gauss
    points = ((u, 1 + 2 * u + noise(0, 1)) for u in (noise(0, 1) for _ in range(rows)))
    data = chain(["u,y,success\n"], (f"{u:.4f},{y:.4f},{y > 0:d}\n" for u, y in points))
    support = "; ".join(f"support.{name} = [{0 if name == 's' else '-inf'}, inf]" for name in variables)
    moves = (
        f"proposal.{name} = 'normal({name}, sd = {2 / rows**0.5})'; start.{name} = {start}"
        for name, start in variables.items()
    )
    text = case(
        f"log_density = 'sum({likelihood})'; {support}", "; ".join([*moves, "steps = 5000"]), "data = 'data.csv'"
    )
    return {"test.toml": text, "data.csv": data}


def projects() -> Iterator[tuple[str, Project]]:
    for steps in (10**5, 10**6, 10**7):
        yield f"{steps:,} steps", {"test.toml": walk(steps)}
    yield "10,000,000 steps, far too short", {"test.toml": walk(10**7, step=0.002)}
    for rows in (10**4, 10**5, 10**6):
        likelihood = "logpdf(student_t(5, a + b * u, s), y)"
        yield f"{rows:,} rows, 3 variables, 5,000 steps", regression(rows, likelihood, {"a": 1, "b": 2, "s": 0.85})
    for name, link in [("logistic", "logistic(a + b * u)"), ("probit", "cdf(normal(0, sd = 1), a + b * u)")]:
        likelihood = f"logpdf(binomial(1, {link}), success)"
        yield f"1,000 {name} rows, 2 variables, 5,000 steps", regression(1000, likelihood, {"a": 1, "b": 2})
    for size in (5, 50, 500):
        target = f"log_density = '-sum(abs(x)^1.5)'; support.x = [-inf, inf]; size.x = {size}"
        run = f"proposal = 'normal(x, sd = {2 / size**0.5})'; start = 0.5; steps = 20000"
        yield f"{size} variables, 20,000 steps", {"test.toml": case(target, run)}
    for count in (20, 200):
        names = ["test", *(f"case_{index}" for index in range(1, count))]
        yield f"{count} cases", {f"{name}.toml": walk(20_000, power=1 + index / 50) for index, name in enumerate(names)}


def time_commands(label: str, mhreport: Path, project: Path, draws: list[str]) -> None:
    seconds, megabytes = measure([mhreport, "build"], project, 1)
    others = [measure([mhreport, *command], project, 1)[0] for command in (["check"], ["handout"], ["draws", *draws])]
    print(
        f"| {label} | {seconds:.2f} | {megabytes:,.0f} | " + " | ".join(f"{time:.2f}" for time in others) + " |",
        flush=True,
    )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    mhreport = Path(sys.argv[1]).resolve()
    print("| project | `build` | its MB | `check` | `handout` | `draws` |\n| --- | --: | --: | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        gallery = shutil.copytree(
            REPOSITORY / "examples/gallery", Path(scratch) / "gallery", ignore=shutil.ignore_patterns("output")
        )
        time_commands("the gallery", mhreport, gallery, ["bioassay", "walk"])
        for index, (label, files) in enumerate(projects()):
            cases = Path(scratch) / str(index) / "cases"
            cases.mkdir(parents=True)
            for name, text in files.items():
                with (cases / name).open("w") as file:
                    file.writelines(text)
            time_commands(label, mhreport, cases.parent, ["test", "walk"])


if __name__ == "__main__":
    main()
