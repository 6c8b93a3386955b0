"""Times mhreport and its peers in one run, and prints the table in docs/performance.md.

Usage: python benches/compare.py PEERS

PEERS is a folder with report.py, report.Rmd, loops.py, metrop.R and diagnostics.py. This Python needs numpy, numba,
matplotlib and arviz; Rscript and quarto must be on the PATH.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
Command = list[str | Path]


def output(command: Command, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def numbers(command: Command, folder: Path) -> dict[str, float]:
    """What a program prints as lines of a name and a number."""
    return {name: float(number) for name, number in re.findall(r"^(\w+)\s+([\d.]+)", output(command, folder), re.M)}


def measure(command: Command, folder: Path, repeats: int) -> tuple[float, float]:
    """The median seconds and the peak megabytes of a command, each time into a new folder `out`."""
    seconds, megabytes = [], 0.0
    for _ in range(repeats):
        shutil.rmtree(folder / "out", ignore_errors=True)
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - began)
        if status:
            sys.exit(f"{command} failed")
        megabytes = max(megabytes, usage.ru_maxrss / 1024)
    return statistics.median(seconds), megabytes


def row(work: str, peer: str, theirs: float, ours: float, unit: str) -> None:
    times = " | ".join(f"{float(f'{value:.3g}'):,g} {unit}" for value in (theirs, ours))
    print(f"| {work} | {peer} | {times} | {theirs / ours:.1f} |", flush=True)


def whole_report(mhreport: Path, peers: Path) -> None:
    ours, megabytes = measure([mhreport, "build", REPOSITORY, "--out", "out"], peers, 11)
    python: Command = [sys.executable, "report.py", "out"]
    output(python, peers)  # Fills Numba's cache.
    markdown: Command = ["Rscript", "-e", 'rmarkdown::render("report.Rmd", quiet = TRUE)']
    for peer, command, repeats in [("Numba and Matplotlib", python, 3), ("R Markdown", markdown, 1)]:
        theirs, their_megabytes = measure(command, peers, repeats)
        row(f"the whole report ({megabytes:.0f} MB)", f"{peer} ({their_megabytes:.0f} MB)", theirs, ours, "s")


def bench(name: str) -> dict[str, float]:
    return numbers(["cargo", "bench", "--quiet", "--features", "pdf", "--bench", name], REPOSITORY)


def samplers(peers: Path) -> None:
    ours = bench("sampler")
    loops = numbers([sys.executable, "loops.py"], peers)
    metrop = numbers(["Rscript", "metrop.R"], peers)
    for peer, theirs in [("Numba", loops), ("`mcmc::metrop`", metrop)]:
        for case, name in [("bimodal", "bimodal"), ("step_size", "power"), ("asymmetric", "maxwell")]:
            if name in theirs:
                row(f"a step of `{case}`", peer, theirs[name], ours[case], "ns")
    for name, theirs in numbers([sys.executable, REPOSITORY / "benches/likelihoods.py"], peers).items():
        row(f"a step of a {name} model of 1,000 rows", "Numba", theirs / 1000, ours[name] / 1000, "µs")


def diagnostics(peers: Path) -> None:
    theirs = float(output([sys.executable, "diagnostics.py"], peers).split()[-2])
    row("R-hat, ESS and MCSE of 4 × 10⁶ draws", "ArviZ", theirs, bench("diagnostics")["diagnostics"], "s")


def handouts(mhreport: Path, scratch: Path) -> None:
    """Quarto gets mhreport's finished text and figures, so it only typesets."""
    ready = scratch / "ready"
    output([mhreport, "build", REPOSITORY, "--out", ready], scratch)
    solutions = (ready / "report.md").read_text().replace(".png)", ".svg)")
    solutions = re.sub(r"\[([^\]]*)\]\(#[^)]*\)", r"\1", solutions)
    student = re.sub(r"^\*\*Solution .*?(?=^\*\*Exercise |^#)", "", solutions, flags=re.M | re.S)
    header = "---\nformat:\n  html:\n    embed-resources: true\n    html-math-method: mathml\n  typst: default\n---\n\n"
    theirs = 0.0
    for name, text in [("student", student), ("solutions", solutions)]:
        (ready / f"{name}.qmd").write_text(header + text)
        theirs += measure(["quarto", "render", f"{name}.qmd", "--quiet"], ready, 3)[0]
    ours, _ = measure([mhreport, "handout", REPOSITORY, "--out", "out"], scratch, 5)
    row("all four handouts", "Quarto, from ready figures", theirs, ours, "s")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    output(["cargo", "build", "--quiet", "--release", "--features", "pdf"], REPOSITORY)
    mhreport = REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release/mhreport"
    print("| work | peer | peer's time | mhreport's | ratio |\n| --- | --- | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        peers = shutil.copytree(Path(sys.argv[1]), Path(scratch) / "peers")
        whole_report(mhreport, peers)
        samplers(peers)
        diagnostics(peers)
        handouts(mhreport, Path(scratch))


if __name__ == "__main__":
    main()
