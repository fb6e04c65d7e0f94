#!/usr/bin/env python3
"""Measures how long `tenant verify` takes to write all configs, read them back and prove tenants apart.

Each tenant has two servers, half the cluster apart. The other servers are one service that all use.
Each row is the fastest of --repeat runs of a whole process.
"""

import argparse
import tempfile
from pathlib import Path

from packet import fastest, measure

DESCRIPTION = """\
servers:
  gpu: {{model: dgx-h100, names: "h[1-{servers}]"}}
fabrics:
  net: {{topology: rail-optimized}}
services:
  store: {{servers: "h[{first_free}-{servers}]", id: 2}}
tenants:
"""
TENANT = '  t{0}: {{servers: "h[{0},{1}]", id: {2}, uses: [store]}}\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "build/closwright")
    parser.add_argument("--gpus", type=int, default=16384, help="a multiple of 8")
    parser.add_argument("--tenants", type=int, default=1000)
    parser.add_argument("--dialects", default="sonic,cumulus,frr,eos,huawei,h3c")
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()

    count = arguments.tenants
    text = DESCRIPTION.format(servers=arguments.gpus // 8, first_free=2 * count + 1)
    text += "".join(TENANT.format(n, n + count, n + 2) for n in range(1, count + 1))
    runs = {"InfiniBand": ["--set", "fabrics.net.transport=infiniband"]}
    for dialect in arguments.dialects.split(","):
        for isolation in ("acl", "vrf"):
            runs[f"{dialect}, {isolation}"] = [
                "--target",
                dialect,
                "--set",
                f"config.fabrics.net.isolation={isolation}",
            ]
    print("| run | CPU s | wall s | peak MB |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        Path(name, "c.yaml").write_text(text)
        for title, options in runs.items():
            command = [str(arguments.binary.resolve()), "tenant", "verify", "c.yaml", "--json", *options]
            run = fastest([measure(command, Path(name)) for _ in range(arguments.repeat)])
            print(f"| {title} | {run.cpu_s:.2f} | {run.wall_s:.2f} | {run.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
