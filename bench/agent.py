#!/usr/bin/env python3
"""Measures the share of a core that `agent` takes for 8 NICs.

The counters are plain files, so the time that a real adapter's firmware takes to answer is not included.
With probes, each NIC sends 12 flows to the others over loopback, and answers as many.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

NICS = 8
FILES = {
    "counters": "port_xmit_data port_rcv_data port_xmit_packets port_rcv_packets port_xmit_wait"
    " port_xmit_discards port_rcv_errors symbol_error link_downed",
    "hw_counters": "out_of_sequence packet_seq_err implied_nak_seq_err local_ack_timeout_err np_cnp_sent"
    " rp_cnp_handled rp_cnp_ignored np_ecn_marked_roce_packets",
}


def write_host(folder: Path) -> None:
    for nic in range(NICS):
        port = folder / f"class/infiniband/mlx5_{nic}/ports/1"
        for group, names in FILES.items():
            (port / group).mkdir(parents=True)
            for name in names.split():
                (port / group / name).write_text("230442669431839\n" if "data" in name else "7\n")
        (port / "state").write_text("4: ACTIVE\n")
        (port / "rate").write_text("400 Gb/sec (4X NDR)\n")
        (port / "link_layer").write_text("InfiniBand\n")
    ends = [{"device": "h", "port": f"mlx5_{nic}", "address": f"127.77.0.{nic + 1}"} for nic in range(NICS)]
    nics = [
        {**end, "dscp": 26, "source_ports": 3, "targets": [ends[(nic + i) % NICS] for i in range(1, 5)]}
        for nic, end in enumerate(ends)
    ]
    (folder / "probes.json").write_text(json.dumps({"nics": nics}))


def measure(command: list[str], seconds: float) -> float:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as agent:
        time.sleep(seconds)
        agent.terminate()
        _, status, usage = os.wait4(agent.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return float(usage.ru_utime + usage.ru_stime) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/closwright")
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_host(Path(name))
        command = [arguments.program, "agent", "--name", "h", "--sysfs", name, "--listen", "127.0.0.1:0"]
        print("| Sample | Probes | Share of a core |\n| --- | --- | --- |")
        for sample, probes in (("100ms", False), ("10ms", False), ("100ms", True)):
            flags = ["--sample", sample] + (["--probe-plan", f"{name}/probes.json"] if probes else [])
            share = measure(command + flags, arguments.seconds)
            print(f"| {sample} | {'yes' if probes else 'no'} | {share:.2%} |", flush=True)


if __name__ == "__main__":
    main()
