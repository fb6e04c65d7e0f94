#!/usr/bin/env python3
"""Measures how many samples `serve` takes over HTTP, and how fast it answers meanwhile.

The fabric has 16,384 GPUs and 98,304 ports. Each device sends its own batch, with ten metrics for each port.
Every port gets --history seconds of samples as fast as the server takes them, and one switch gets a day.
Then samples come at --rate while one client asks. The senders share the machine with the server.
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DESCRIPTION = """\
servers:
  gpu: {model: dgx-h100, count: 2048}
fabrics:
  net: {transport: infiniband, switch: qm9700, topology: rail-optimized}
"""
METRICS = """tx_bytes rx_bytes tx_packets rx_packets paused_us rx_errors tx_discards link_downs up
speed_gbps""".split()
VALUES = dict(zip(METRICS, [41234567890, 40987654321, 10067033, 10006751, 0, 0, 0, 0, 1, 400]))


def call(port: int, path: str, body: bytes | None = None) -> bytes:
    link = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
    link.request("POST" if body else "GET", "/api/v1/" + path, body)
    response = link.getresponse()
    text = response.read()
    link.close()
    assert response.status == 200, text
    return text


def template(device: str, ports: list[str]) -> bytes:
    readings = [dict(device=device, port=p, from_ms="F", until_ms="U", values=VALUES) for p in ports]
    return json.dumps(readings, separators=(",", ":")).encode()[1:-1]


def fill(readings: bytes, until: int, length: int) -> bytes:
    return readings.replace(b'"F"', b"%d" % (until - length)).replace(b'"U"', b"%d" % until)


def send(port: int, source: int, sequence: int, readings: bytes) -> None:
    call(port, "samples", b'{"source":"%d","sequence":%d,"readings":[%b]}' % (source, sequence, readings))


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def measure(port: int, pid: int, devices: dict[str, list[str]], options: argparse.Namespace) -> None:
    templates = [template(device, ports) for device, ports in devices.items()]
    samples = sum(map(len, devices.values())) * len(METRICS)
    period = round(1000 * samples / options.rate)
    rounds = 1000 * options.history // period
    start = time.time_ns() // 10**6 - 2 * 1000 * options.history
    switch = next(name for name in devices if name.startswith("leaf"))
    own = template(switch, devices[switch])
    for part in range(144):
        ends = range(start - (part + 1) * 600_000, start - part * 600_000, 10_000)
        send(port, -1, part, b",".join(fill(own, end, 10_000) for end in ends))

    def send_round(n: int) -> None:
        def share(first: int) -> None:
            for i in range(first, len(templates), 8):
                send(port, i, n, fill(templates[i], start + (n + 1) * period, period))

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(share, range(8)))

    send_round(0)
    began, cpu = time.monotonic(), cpu_seconds(pid)
    for n in range(1, rounds):
        send_round(n)
    taken, cpu = samples * (rounds - 1), cpu_seconds(pid) - cpu
    print(f"{samples // len(METRICS):,} ports in {len(devices):,} batches, every {period} ms")
    print(f"unpaced: {taken / (time.monotonic() - began):,.0f} samples/s; {taken / cpu:,.0f} per CPU second")

    times: dict[str, list[float]] = {"whole fabric, latest minute": [], "one port, a day by minutes": []}
    latest, done = [start + rounds * period], threading.Event()

    def ask() -> None:
        one = f"&device={switch}&port={devices[switch][0]}&step_ms=60000"
        while not done.wait(0.5):
            end = latest[0]
            minute = end // 60_000 * 60_000
            queries = [f"{end - 60_000}&until_ms={end}", f"{minute - 86_400_000}&until_ms={minute}{one}"]
            for kept, query in zip(times.values(), queries):
                asked = time.monotonic()
                call(port, "series?metrics=tx_bytes&from_ms=" + query)
                kept.append(1000 * (time.monotonic() - asked))

    asker = threading.Thread(target=ask)
    asker.start()
    began, paced = time.monotonic(), 1000 * options.seconds // period
    for n in range(paced):
        send_round(rounds + n)
        latest[0] += period
        time.sleep(max(0, began + (n + 1) * period / 1000 - time.monotonic()))
    print(f"paced: {samples * paced / (time.monotonic() - began):,.0f} samples/s, while asking")
    done.set()
    asker.join()
    for name, kept in times.items():
        print(
            f"  {name}: least {min(kept):.0f}, median {statistics.median(kept):.0f}, most {max(kept):.0f} ms"
        )
    print(f"load average {os.getloadavg()[0]:.1f} on {len(os.sched_getaffinity(0))} cores")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/closwright")
    parser.add_argument("--rate", type=int, default=500_000)
    parser.add_argument("--history", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--every", default="30s", help="between two diagnoses")
    options = parser.parse_args()
    devices = {f"gpu-{n}": [f"mlx5_{p}" for p in range(8)] for n in range(1, 2049)}
    for tier, count in [("leaf", 512), ("spine", 512), ("core", 256)]:
        devices |= {f"{tier}-{n}": [str(p) for p in range(1, 65)] for n in range(1, count + 1)}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "cluster.yaml"
        file.write_text(DESCRIPTION)
        flags = ["--listen", "127.0.0.1:0", "--json", "--every", options.every]
        with subprocess.Popen([options.program, "serve", file, *flags], stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                port = int(json.loads(server.stdout.readline())["url"].rsplit(":", 1)[1])
                measure(port, server.pid, devices, options)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
