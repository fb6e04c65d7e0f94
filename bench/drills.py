#!/usr/bin/env python3
"""Scores `diagnose` on blind drills: simulated faults and healthy runs on the fabrics of bench/drills/.

It ends with status 1 if the right cause and place come first for less than 95% of the faults, or if more
than 1% of the healthy runs raise an alert.
"""

import argparse
import json
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=HERE.parent / "build/closwright")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=48, help="faults, and healthy runs, on each fabric")
    options = parser.parse_args()
    files = sorted((HERE / "drills").glob("*.yaml"))
    scores: dict[str, dict[str, dict[str, int]]] = defaultdict(dict)
    misses = []
    for number, file in enumerate(files):
        seed = options.first_seed + number * options.runs
        words = [str(options.binary), "drill", str(file), "--blind", str(options.runs), "--seed", str(seed)]
        result = json.loads(subprocess.run([*words, "--json"], stdout=subprocess.PIPE, check=True).stdout)
        for kind, row in result["kinds"].items():
            scores[kind][file.stem] = row
        misses += [(file.stem, miss) for miss in result["misses"]]

    print(f"| right, of runs | {' | '.join(file.stem for file in files)} | all | with several alerts |")
    print("|---|" + "--:|" * (len(files) + 2))
    faults: Counter[str] = Counter()
    healthy: Counter[str] = Counter()
    for kind, rows in sorted(scores.items()):
        total: Counter[str] = sum((Counter(row) for row in rows.values()), Counter())
        (healthy if kind == "healthy" else faults).update(total)
        cells = ["{right}/{runs}".format(**rows[file.stem]) if file.stem in rows else "" for file in files]
        print(
            f"| {kind} | {' | '.join(cells)} | {total['right']}/{total['runs']} | {total['several_alerts']} |"
        )
    print()
    for name, miss in misses:
        said = "{code}: {message}".format(**miss["alerts"][0]) if miss["alerts"] else "nothing"
        print(f"{name} --fault {miss['answer']['code']} --seed {miss['seed']}")
        print(f"  true: {miss['answer']['story']}\n  said: {said}")
    right = faults["right"] / faults["runs"]
    false = 1 - healthy["right"] / healthy["runs"]
    print(f"Right cause and place first: {right:.1%} of {faults['runs']} simulated faults.")
    print(f"False alarms: {false:.1%} of {healthy['runs']} healthy runs.")
    raise SystemExit(0 if right >= 0.95 and false <= 0.01 else 1)


if __name__ == "__main__":
    main()
