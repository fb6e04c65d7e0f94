"""Runs real agents: against a server that restarts, and across a fabric of FRR routers that drops."""

import json
import socket
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path
from typing import Any

import netlab
from netlab import Lab, Namespace, run, wait_until

PROGRAM = ""

# Four leaves, and two links from each to each of two spines.
RAILS = """
servers:
  gpu: {names: "h[1-8]", gpus: 2, nics: 2, nic_speed: 100G}
fabrics:
  net: {switch: {ports: 8, speed: 100G}, topology: {kind: rail-optimized}}
"""
SERVER = "http://127.0.0.1:9470"


class Running:
    """The program in a namespace, which ends it."""

    def __init__(self, namespace: Namespace, folder: Path, *flags: str | Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        with namespace.entered(), open(self.folder / "out", "w") as out, open(
            self.folder / "err", "w"
        ) as err:
            self.process = subprocess.Popen([PROGRAM, *flags], stdout=out, stderr=err)
        namespace.daemons.append(self.process)

    def said(self) -> str:
        return (self.folder / "err").read_text()

    def batches(self) -> list[Any]:
        assert self.process.poll() in (None, 0), self.said()
        return [json.loads(line) for line in (self.folder / "out").read_text().split("\n")[:-1]]

    def probes(self) -> list[Any]:
        return [probe for batch in self.batches() for probe in batch.get("probes", [])]

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(netlab.PATIENCE)


def fetch(namespace: Namespace, url: str, body: Any = None) -> str:
    """Empty while nothing listens."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    data = body and json.dumps(body).encode()
    try:
        with namespace.entered():
            request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
            return str(direct.open(request, timeout=netlab.PATIENCE).read().decode())
    except urllib.error.HTTPError as error:
        raise AssertionError(error.read()) from error
    except OSError:
        return ""


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = self.enterContext(netlab.scratch())
        self.home = Namespace()
        self.addCleanup(self.home.close)
        self.home.ip("link set dev lo up")
        self.description = self.folder / "cluster.yaml"
        self.description.write_text(RAILS)

    def serve(self) -> Running:
        server = Running(self.home, self.folder, "serve", self.description)
        wait_until(lambda: fetch(self.home, f"{SERVER}/api/v1/health"), "the server")
        return server

    def api(self, path: str) -> Any:
        return json.loads(fetch(self.home, f"{SERVER}/api/v1/{path}"))


class OneHost(Case):
    def setUp(self) -> None:
        super().setUp()
        self.sysfs = self.folder / "sys"
        self.port = self.sysfs / "class/infiniband/mlx5_0/ports/1"
        (self.port / "counters").mkdir(parents=True)
        (self.port / "state").write_text("4: ACTIVE\n")
        self.count(1000)

    def count(self, words: int) -> None:
        (self.folder / "new").write_text(f"{words}\n")
        (self.folder / "new").rename(self.port / "counters/port_xmit_data")

    def agent(self, *flags: str) -> Running:
        flags += ("--json", "--name", "h1", "--sample", "10ms", "--report", "100ms")
        agent = Running(self.home, self.folder, "agent", "--sysfs", self.sysfs, *flags)
        wait_until(agent.batches, "a report")
        return agent

    def test_nothing_is_lost_or_doubled_while_the_server_restarts(self) -> None:
        def stored() -> float:
            (place,) = self.api("series?metrics=tx_bytes&device=h1&port=mlx5_0")["series"]
            return float(place["tx_bytes"][0] or 0)

        server = self.serve()
        agent = self.agent("--server", SERVER)
        self.count(1010)
        wait_until(lambda: stored() == 40, "the first bytes")
        server.process.kill()
        wait_until(lambda: "Samples are kept" in agent.said(), "the agent to notice")
        self.count(1110)
        metrics = "http://127.0.0.1:9471/metrics"
        wait_until(lambda: 'port="mlx5_0"} 440\n' in fetch(self.home, metrics), "the sum in /metrics")
        run("promtool", "check", "metrics", stdin=fetch(self.home, metrics))
        self.serve()
        wait_until(lambda: "takes samples again" in agent.said(), "the agent to send")
        self.assertEqual(agent.stop(), 0)
        self.assertEqual(stored(), 440)

    def test_ethtool_counters_of_a_veth(self) -> None:
        self.home.ip("link add name near type veth peer name far")
        for name in ("near", "absent"):
            (self.sysfs / "class/net" / name).mkdir(parents=True)
            (self.sysfs / "class/net" / name / "operstate").write_text("up\n")
        readings = self.agent("--interface", "near", "--interface", "absent").batches()[0]["readings"]
        values = {reading["port"]: reading["values"] for reading in readings}
        self.assertEqual(values["near"], {"up": 1, "rx_discards": 0})
        self.assertEqual(values["absent"], {"up": 1})

    def test_only_probes_are_answered_and_with_no_more_bytes(self) -> None:
        nic = {
            "device": "h1",
            "port": "p",
            "address": "127.0.0.1",
            "dscp": 26,
            "source_ports": 0,
            "targets": [],
        }
        (self.folder / "plan.json").write_text(json.dumps({"nics": [nic]}))
        self.agent("--probe-plan", str(self.folder / "plan.json"))

        def message(kind: int, token: int, size: int = 1024) -> bytes:
            return (b"closwr\0\1" + bytes([kind]) + bytes(7) + token.to_bytes(8, "big")).ljust(size, b"\0")

        with self.home.open(socket.SOCK_DGRAM) as peer:
            peer.bind(("127.0.0.1", 14800))
            peer.settimeout(netlab.PATIENCE)
            wait_until(lambda: ":39C7 " in self.home.run("cat", "/proc/net/udp"), "port 14791")
            for bad in (
                b"",
                bytes(1024),
                message(1, 1, 24),
                message(1, 2, 2000),
                message(2, 3),
                message(9, 4),
            ):
                peer.sendto(bad, ("127.0.0.1", 14791))
            peer.sendto(message(1, 5), ("127.0.0.1", 14791))
            answer = peer.recv(4096)
        self.assertEqual((len(answer), answer[8], answer[23]), (1024, 2, 5))

    def test_bad_flags_are_refused(self) -> None:
        self.agent()
        for flags, words in (
            ((), "in use"),
            (("--sample", "1ms"), "--sample"),
            (("--probe",), "--server"),
            (("--interface", "../net"), "no interface"),
            (("--listen", "off", "--probe-plan", self.description), "not JSON"),
        ):
            agent = Running(self.home, self.folder, "agent", "--sysfs", self.sysfs, *flags)
            self.assertEqual(agent.process.wait(netlab.PATIENCE), 2)
            self.assertIn(words, agent.said())


class Fabric(Case):
    def test_the_link_that_drops_is_named(self) -> None:
        lab = self.enterContext(Lab(PROGRAM, self.folder, RAILS))
        lab.wait_for_bgp()
        uplinks = lab.ports("leaf-1", "spine-1") | lab.ports("leaf-1", "spine-2")
        for name, switch in lab.switches.items():
            switch.run("sysctl", "net.ipv4.icmp_ratelimit=50")
            for nic in lab.nics:
                wanted = (1, 4) if name.startswith("leaf") else (2,)
                wait_until(lambda: len(switch.next_hops(nic.address)) in wanted, "all paths")
        # Nothing here has a default route, so even a loose filter would drop what far hops answer.
        for device, port in (end for cable in lab.cables for end in cable):
            namespace = lab.switches.get(device) or lab.hosts[device]
            namespace.run("sysctl", "net.ipv4.conf.all.rp_filter=0", f"net.ipv4.conf.{port}.rp_filter=0")
        self.serve()
        agents = []
        for name, host in lab.hosts.items():
            plan = self.folder / f"{name}.json"
            plan.write_text(json.dumps(self.api(f"probe-plan?server={name}")))
            flags = (
                "--name",
                name,
                "--sysfs",
                self.folder,
                "--probe-plan",
                plan,
                "--listen",
                "off",
                "--json",
            )
            agents.append(
                Running(host, self.folder, "agent", *flags, "--report", "1s", "--probe-every", "50ms")
            )
        posted = set()

        def forward() -> None:
            """The hosts have no network but the fabric."""
            for batch in (batch for agent in agents for batch in agent.batches()):
                if (batch["source"], batch["sequence"]) not in posted:
                    posted.add((batch["source"], batch["sequence"]))
                    fetch(self.home, f"{SERVER}/api/v1/samples", batch)

        def traced() -> bool:
            forward()
            coverage = self.api("probe-coverage")
            return bool(coverage["flows"] == coverage["flows_planned"] and coverage["flows_guessed"] == 0)

        def alerts() -> list[Any]:
            forward()
            done = subprocess.run([PROGRAM, "diagnose", self.description, "--json"], capture_output=True)
            self.assertTrue(done.stdout, done.stderr)
            return list(json.loads(done.stdout)["alerts"])

        wait_until(traced, "every path")

        # All routers have one kernel's hash, so a spine leaves some of its parallel links idle.
        def busy_cables() -> int:
            sent = {name: each.sent_bytes() for name, each in {**lab.hosts, **lab.switches}.items()}
            return sum(all(sent[device][port] > 30_000 for device, port in cable) for cable in lab.cables)

        covered = self.api("probe-coverage")["links_covered"]
        wait_until(lambda: busy_cables() >= covered, "the traced links to carry probes")
        self.assertEqual(busy_cables(), covered)
        self.assertEqual(alerts(), [])

        # One of two parallel links drops a third of RoCE's class, in one direction. BGP stays up.
        port = max(uplinks)
        lab.switches["leaf-1"].run(
            *("nft", "-f", "-"),
            stdin="table ip fault { chain out { type filter hook forward priority 0;"
            f' oifname "{port}" ip dscp 26 numgen random mod 3 == 0 drop; }}; }}\n',
        )
        wait_until(alerts, "an alert")
        (alert,) = alerts()
        ends = next(cable for cable in lab.cables if ("leaf-1", port) in cable)
        named = {(place["device"], "swp" + place["port"]) for place in alert["places"]}
        self.assertIn(("leaf-1", port), named)
        self.assertLessEqual(named, set(ends))


if __name__ == "__main__":
    PROGRAM = str(Path(sys.argv.pop(1)).resolve())
    netlab.require_frr()
    netlab.require("promtool")
    unittest.main()
