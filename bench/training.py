#!/usr/bin/env python3
"""Measures how the flow engine's cost for one GPT-3 iteration grows with GPUs and with micro-batches.

Every run has RoCE with ECMP on a rail-optimized fabric, servers placed at random so that paths collide, and
one NIC's link at a quarter of its speed. Each row is one whole process on one core.
"""

import argparse
import tempfile
from pathlib import Path

from packet import Run, measure, result_of

DESCRIPTION = """\
servers:
  gpu: {{model: dgx-h100, count: {servers}}}
fabrics:
  net: {{switch: sn5600, topology: rail-optimized}}
jobs:
  train:
    placement: random
    training:
      model: gpt3-175b
      seq_len: 2048
      global_batch: {batch}
      micro_batch: 1
      tp: 8
      pp: 8
      recompute: selective
      sequence_parallel: true
faults:
  - {{kind: link-degrade, gpu: 5, speed: 100G}}
"""
GPUS_PER_REPLICA = 64
GOALS = {1024: "1 s", 16384: "10 s", 131072: "120 s, 8 GB"}


def simulate(program: Path, gpus: int, micro_batches: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        text = DESCRIPTION.format(servers=gpus // 8, batch=micro_batches * gpus // GPUS_PER_REPLICA)
        (Path(folder) / "c.yaml").write_text(text)
        return measure([str(program), "simulate", "c.yaml", "--engine", "flow", "--json"], Path(folder))


def print_row(gpus: int, micro_batches: int, run: Run, goal: str) -> None:
    result = result_of(run)
    seen = sorted({finding["code"] for finding in result["findings"]} & {"ecmp-collision", "degraded-link"})
    cells = [f"{gpus:,}", f"{micro_batches:,}", f"{run.cpu_s:.2f}", f"{run.peak_mb:.0f}", goal]
    cells += [f"{result['jobs']['train']['iteration_s']:.2f}", ", ".join(seen)]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "build/closwright")
    parser.add_argument("--gpus", type=int, nargs="+", default=list(GOALS), help="multiples of 64")
    arguments = parser.parse_args()
    program = arguments.binary.resolve()

    print("| GPUs | micro-batches | CPU s | peak MB | goal | iteration s | findings |")
    print("|--:|--:|--:|--:|---|--:|---|")
    for gpus in arguments.gpus:
        print_row(gpus, 32, simulate(program, gpus, 32), GOALS.get(gpus, ""))
    for micro_batches in (1, 1024, 32768):
        print_row(arguments.gpus[0], micro_batches, simulate(program, arguments.gpus[0], micro_batches), "")


if __name__ == "__main__":
    main()
