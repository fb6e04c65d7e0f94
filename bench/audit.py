#!/usr/bin/env python3
"""Measures how long `audit` takes on the ibnetdiscover dump of a rail-optimized cluster.

The dump is written here from the plan's cables, in ibnetdiscover's layout. Each row is the fastest of
--repeat runs of a whole process, which also plans the cluster. There are no jobs, so nothing is priced.
"""

import argparse
import csv
import json
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

DESCRIPTION = """\
servers:
  gpu: {{model: dgx-h100, count: {servers}}}
fabrics:
  net: {{transport: infiniband, switch: qm9700, topology: rail-optimized}}
racks: {{}}
"""

End = tuple[str, int]


def dump(peers: dict[End, End], named: bool) -> str:
    def node(end: End) -> tuple[str, int]:
        return (f"{end[0]} mlx5_{end[1] - 1}", 1) if end[0].startswith("gpu") else end

    ports = defaultdict(list)
    for a, b in sorted(peers.items()):
        ports[node(a)[0]].append((node(a)[1], *node(b)))
    guids = {name: 0xB83FD20300000000 + number for number, name in enumerate(ports)}

    def identity(name: str) -> str:
        return f'"{"H" if " " in name else "S"}-{guids[name]:016x}"'

    def text(name: str) -> str:
        if " " in name:
            return f'"{name}"'
        return f'"MF0;{name}:MQM9700/U1"' if named else '"Quantum-2 Mellanox Technologies"'

    lines = ["#", "# Topology file: generated on Thu Jan  1 00:00:00 1970", "#"]
    for name, links in ports.items():
        guid = f"{guids[name]:x}"
        lines += ["", "vendid=0x2c9", f"devid=0x{'1021' if ' ' in name else 'd2f2'}", f"sysimgguid=0x{guid}"]
        if " " in name:
            ((_, peer, number),) = links
            lines += [f"caguid=0x{guid}", f"Ca\t1 {identity(name)}\t\t# {text(name)}"]
            lines.append(
                f"[1]({guid}) \t{identity(peer)}[{number}]\t\t# lid 0 lmc 0 {text(peer)} lid 0 4xNDR"
            )
            continue
        lines.append(f"switchguid=0x{guid}({guid})")
        lines.append(f"Switch\t65 {identity(name)}\t\t# {text(name)} enhanced port 0 lid 0 lmc 0")
        for own, peer, number in links:
            port_guid = f"({guids[peer]:x}) " if " " in peer else ""
            lines.append(f"[{own}]\t{identity(peer)}[{number}]{port_guid}\t\t# {text(peer)} lid 0 4xNDR")
    return "\n".join(lines) + "\n"


def with_swaps(peers: dict[End, End], count: int) -> dict[End, End]:
    changed = dict(peers)
    for server in random.Random(1).sample(
        sorted({name for name, _ in peers if name.startswith("gpu")}), count
    ):
        a, b = (server, 1), (server, 2)
        changed |= {a: peers[b], peers[b]: a, b: peers[a], peers[a]: b}
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "build/closwright")
    parser.add_argument("--gpus", type=int, default=16384, help="a multiple of 8, at least 1,024")
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    program = arguments.binary.resolve()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "c.yaml").write_text(DESCRIPTION.format(servers=arguments.gpus // 8))
        plan = [program, "plan", "c.yaml", "--out", "plan", "--formats", "csv"]
        subprocess.run(plan, cwd=folder, check=True, capture_output=True)
        peers: dict[End, End] = {}
        with (folder / "plan/cables.csv").open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                a, b = ((row[f"{end}_device"], int(row[f"{end}_port"])) for end in "ab")
                peers |= {a: b, b: a}

        print(f"{arguments.gpus:,} GPUs, {len(peers) // 2:,} links. The goal for 16,384 GPUs is 2 s.\n")
        print("| case | dump MB | findings | wall s |\n|---|--:|--:|--:|")
        cases: tuple[tuple[str, int, bool, list[str]], ...] = (
            ("as planned", 0, True, ["c.yaml"]),
            ("100 swaps", 100, True, ["c.yaml"]),
            ("100 swaps, no switch has a name", 100, False, ["c.yaml"]),
            ("100 swaps, no description", 100, True, []),
        )
        for case, swaps, named, description in cases:
            size = (folder / "dump.txt").write_text(dump(with_swaps(peers, swaps), named))
            times = []
            for _ in range(arguments.repeat):
                start = time.perf_counter()
                done = subprocess.run(
                    [program, "audit", *description, "dump.txt", "--json"], cwd=folder, capture_output=True
                )
                times.append(time.perf_counter() - start)
            codes = [
                each["code"] for each in json.loads(done.stdout)["findings"] if each["severity"] != "note"
            ]
            if codes != ["swapped-cables"] * swaps:
                raise SystemExit(f"{case}: expected {swaps} swaps, and found {len(codes)} of {set(codes)}")
            print(f"| {case} | {size / 1e6:.1f} | {len(codes)} | {min(times):.2f} |", flush=True)


if __name__ == "__main__":
    main()
