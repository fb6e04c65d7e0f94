#!/usr/bin/env python3
"""Runs the descriptions of bench/accuracy/ and prints predicted against published, as Markdown.

For training the error is that of the iteration's time, whatever the source published; for a collective it
is that of the bus bandwidth. With --write, the tables replace those of docs/accuracy.md.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "bench" / "accuracy"
PAGE = ROOT / "docs" / "accuracy.md"
MARK = "<!-- bench/accuracy.py writes all that follows. -->\n"

WORST_GOAL = 0.10
BUSBW = "busbw_gbyte_s"
UNITS = {"iteration_s": "s", "tflops_per_gpu": "TFLOP/s", "tokens_per_s": "tokens/s", BUSBW: "GB/s"}


@dataclass(frozen=True)
class Row:
    series: str
    source: str
    name: str
    field: str
    published: float
    calibrates: bool
    arguments: list[str]


@dataclass(frozen=True)
class Result:
    row: Row
    gpus: int
    predicted: float

    @property
    def error(self) -> float:
        ratio = self.predicted / self.row.published
        return (ratio if self.row.field in ("iteration_s", BUSBW) else 1 / ratio) - 1


def overrides(path: str, value: Any) -> Iterator[str]:
    """One --set for each leaf, so that a row keeps the keys that it does not name."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from overrides(f"{path}.{key}", child)
    else:
        yield from ("--set", f"{path}={json.dumps(value)}")


def read_rows() -> Iterator[Row]:
    for series in tomllib.loads((FOLDER / "published.toml").read_text())["series"]:
        kind = "collective" if series["field"] == BUSBW else "training"
        for row in series["rows"]:
            yield Row(
                series["name"],
                series["source"],
                row["name"],
                series["field"],
                row["published"],
                row.get("calibrates", False),
                [
                    str(FOLDER / series["description"]),
                    *overrides("servers.gpu.count", row["servers"]),
                    *overrides(f"jobs.run.{kind}", row["job"]),
                ],
            )


def predict(program: Path, row: Row, extra: list[str]) -> Result:
    command = [str(program), "simulate", *row.arguments, *extra, "--engine", "flow", "--json"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"{row.series}, {row.name}: exit status {run.returncode}\n{run.stderr}")
    job = json.loads(run.stdout)["jobs"]["run"]
    return Result(row, job["gpus"], job[row.field])


def table(header: list[str], lines: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *lines])


def summary(results: list[Result]) -> str:
    training = [result for result in results if result.row.field != BUSBW]
    collectives = [result for result in results if result.row.field == BUSBW]
    groups = {
        "iteration time, calibration rows": [result for result in training if result.row.calibrates],
        "iteration time, other rows": [result for result in training if not result.row.calibrates],
        "iteration time, all rows": training,
        "bus bandwidth, calibration rows": [result for result in collectives if result.row.calibrates],
        "bus bandwidth, other rows": [result for result in collectives if not result.row.calibrates],
        "bus bandwidth, all rows": collectives,
    }
    lines = []
    for name, group in groups.items():
        if errors := [abs(result.error) for result in group]:
            misses = sum(error > WORST_GOAL for error in errors)
            mean = statistics.fmean(errors)
            lines.append([name, str(len(errors)), f"{mean:.1%}", f"{max(errors):.1%}", str(misses)])
    return table(["", "rows", "mean error", "worst", f"beyond {WORST_GOAL:.0%}"], lines)


def details(results: list[Result]) -> str:
    def show(value: float, row: Row) -> str:
        return f"{value:{',.0f' if value >= 1000 else '.4g'}} {UNITS[row.field]}"

    def line(result: Result) -> list[str]:
        row = result.row
        notes = ["calibration"] * row.calibrates + ["**miss**"] * (abs(result.error) > WORST_GOAL)
        figures = [show(row.published, row), show(result.predicted, row), f"{result.error:+.1%}"]
        return [row.series, row.name, f"{result.gpus:,}", *figures, ", ".join(notes)]

    return table(["series", "run", "GPUs", "published", "predicted", "error", ""], list(map(line, results)))


def report(results: list[Result]) -> str:
    sources = {result.row.series: result.row.source for result in results}
    return (
        f"\n## Summary\n\n{summary(results)}\n## Every row\n\n{details(results)}\n## Sources\n\n"
        f"{table(['series', 'source'], [list(pair) for pair in sources.items()])}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "closwright")
    parser.add_argument("--only", default="", metavar="TEXT", help="the series whose names hold this")
    parser.add_argument("--calibration", action="store_true", help="only the calibration rows")
    parser.add_argument("--set", action="append", default=[], metavar="PATH=VALUE", help="for every row")
    parser.add_argument("--write", action="store_true", help="update docs/accuracy.md")
    options = parser.parse_args()
    if options.write and (options.only or options.calibration or options.set):
        parser.error("the page holds all rows as they are described; use --write alone")
    rows = [row for row in read_rows() if options.only in row.series]
    rows = [row for row in rows if row.calibrates or not options.calibration]
    if not rows:
        parser.error("no row matches")
    extra = [word for assignment in options.set for word in ("--set", assignment)]
    text = report([predict(options.program, row, extra) for row in rows])
    print(text, end="")
    if options.write:
        PAGE.write_text(PAGE.read_text().partition(MARK)[0] + MARK + text)


if __name__ == "__main__":
    main()
