#!/usr/bin/env python3
"""Measures how long `config` takes to write its files, and a change with its way back.

Each row is the fastest of --repeat runs of a whole process, into a new folder. Wall time includes the disk.
"""

import argparse
import tempfile
from pathlib import Path

from packet import fastest, measure

DESCRIPTION = """\
servers:
  gpu: {{model: dgx-h100, count: {servers}}}
fabrics:
  net: {{topology: rail-optimized}}
"""
DIALECTS = "sonic,cumulus,frr,eos,huawei,h3c"
OTHERS = "addresses,inventory,host,slurm,kubernetes,ansible,containerlab"
RUNS: dict[str, list[str]] = {
    "RoCE, all that suits": [],
    "RoCE, with all six dialects": ["--target", f"{DIALECTS},{OTHERS}"],
    "InfiniBand, all that suits": ["--set", "fabrics.net.transport=infiniband"],
    "RoCE, a change of ECN": ["--since", "../c.yaml", "--set", "fabrics.net.ecn.kmin=150KB"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "build/closwright")
    parser.add_argument("--gpus", type=int, default=16384, help="a multiple of 8")
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()

    print("| run | files | written MB | CPU s | wall s | peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for title, options in RUNS.items():
        with tempfile.TemporaryDirectory() as name:
            Path(name, "c.yaml").write_text(DESCRIPTION.format(servers=arguments.gpus // 8))
            command = [str(arguments.binary.resolve()), "config", "../c.yaml", "--json", *options]
            folders = [Path(tempfile.mkdtemp(dir=name)) for _ in range(arguments.repeat)]
            run = fastest([measure(command, folder) for folder in folders])
            sizes = [path.stat().st_size for path in (folders[0] / "configs").rglob("*") if path.is_file()]
        cells = [title, f"{len(sizes):,}", f"{sum(sizes) / 1e6:.0f}", f"{run.cpu_s:.2f}", f"{run.wall_s:.2f}"]
        print(f"| {' | '.join(cells)} | {run.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
