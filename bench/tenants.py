#!/usr/bin/env python3
"""Measures the commands of a tenant's life, beside 1,000 tenants on 16,384 GPUs.

Each row is one whole process. A change includes working out the configs before and after it.
"""

import argparse
import tempfile
from pathlib import Path

from packet import measure, result_of

DESCRIPTION = """\
servers:
  gpu: {{model: dgx-h100, count: 2048}}
fabrics:
  net: {{transport: {transport}, topology: rail-optimized}}
services:
  store: {{servers: "gpu-[2041-2048]"}}
tenants:
"""
TENANTS = 1000
STEPS = ["list", "add new --gpus 64 --uses store", "grow new --gpus 64", "shrink new --gpus 64", "remove new"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "build/closwright")
    program = parser.parse_args().binary.resolve()
    tenants = "".join(
        f'  t{i}: {{servers: "gpu-[{2 * i + 1}-{2 * i + 2}]", id: {i + 2}, uses: [store]}}\n'
        for i in range(TENANTS)
    )
    print("| transport | command | CPU s | wall s | peak MB |")
    print("|---|---|--:|--:|--:|")
    for transport in ["roce", "infiniband"]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            text = DESCRIPTION.format(transport=transport) + tenants
            (folder / "c.yaml").write_text(text)
            for step in STEPS:
                action, *rest = step.split()
                run = measure([str(program), "tenant", action, "c.yaml", *rest, "--json"], folder)
                result_of(run)
                print(
                    f"| {transport} | {step} | {run.cpu_s:.2f} | {run.wall_s:.2f} | {run.peak_mb:.0f} |",
                    flush=True,
                )
            if (folder / "c.yaml").read_text() != text:
                raise SystemExit("the description is not as it was")


if __name__ == "__main__":
    main()
