"""OpenSM on ibsim, with nothing but the files that `config` wrote."""

import csv
import graphlib
import itertools
import json
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from infiniband import Node, Subnet, missing, parse_nodes

FABRIC = """
servers:
  host: {{names: "h[1-{servers}]", gpus: {nics}, nics: {nics}, nic_speed: 200G}}
fabrics:
  net:
    transport: infiniband
    switch: {{ports: {ports}, speed: 200G}}
    load_balancing: destination
    topology: {topology}
"""

TENANTS = """
services:
  store: {servers: h7, id: 48}
tenants:
  red: {servers: "h[1,5]", id: 16, uses: [store], priority: 1}
  blue: {servers: "h[2,6]", id: 32, uses: [store]}
  green: {servers: "h[3-4]", id: 64}
"""

Cable = frozenset[tuple[str, str]]


def fabric(topology: str, servers: int = 8, nics: int = 1, ports: int = 8) -> str:
    return FABRIC.format(topology=topology, servers=servers, nics=nics, ports=ports)


def cables(nodes: dict[str, Node]) -> set[Cable]:
    """With a server's port spelled as the plan does: mlx5_0 is 1."""

    def end(node: Node, port: int) -> tuple[str, str]:
        if node.is_switch:
            return node.name, str(port)
        host, adapter = node.name.split()
        return host, str(int(adapter.removeprefix("mlx5_")) + 1)

    return {
        frozenset({end(node, port), end(nodes[peer], peer_port)})
        for node in nodes.values()
        for port, (peer, peer_port) in node.peers.items()
    }


def paths(subnet: Subnet) -> list[list[tuple[str, int]]]:
    """For each pair of adapters, the switch ports that the real tables lead through."""
    nodes, routes = subnet.nodes(), subnet.routes()
    adapters = [node for node in nodes.values() if not node.is_switch]
    found = []
    for source, target in itertools.permutations(adapters, 2):
        path: list[tuple[str, int]] = []
        at = source.peers[1][0]
        while at != target.id:
            assert len(path) < len(routes), "the route is a loop"
            path.append((at, routes[at][target.lid]))
            at = nodes[at].peers[path[-1][1]][0]
        found.append(path)
    return found


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"

    def closwright(self, command: str, *options: str) -> dict[str, list[str]]:
        """The places of its findings, by code."""
        result = subprocess.run(
            [PROGRAM, command, "cluster.yaml", "--json", *options],
            capture_output=True,
            cwd=self.folder,
            text=True,
            timeout=120,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        findings = json.loads(result.stdout)["findings"]
        return {finding["code"]: finding["where"] for finding in findings}

    def configure(self, description: str, out: str = "out") -> dict[str, list[str]]:
        (self.folder / "cluster.yaml").write_text(description)
        targets = ["--target", "opensm", "--target", "ibsim"]
        return self.closwright("config", "--out", out, *targets)

    def start(self, description: str) -> Subnet:
        self.findings = self.configure(description)
        subnet = self.enterContext(Subnet(self.out, "net"))
        self.assertNotRegex(subnet.log(), "PARSE ERROR|Unrecognized token|Invalid|Warning: torus")
        return subnet

    def planned(self) -> set[Cable]:
        self.closwright("plan", "--out", "plan")
        with open(self.folder / "plan/cables.csv", encoding="utf-8-sig") as sheet:
            return {
                frozenset((row[f"{e}_device"], row[f"{e}_port"]) for e in "ab")
                for row in csv.DictReader(sheet)
            }


class Routing(Case):
    def check(self, description: str, engine: str) -> list[list[tuple[str, int]]]:
        subnet = self.start(description)
        self.assertEqual(subnet.engine(), engine, subnet.log())
        self.assertEqual(cables(subnet.nodes()), self.planned())
        found = paths(subnet)
        if engine != "torus-2QoS":
            # On one lane, a cycle of ports that wait for each other can deadlock.
            waits: graphlib.TopologicalSorter[tuple[str, int]]
            waits = graphlib.TopologicalSorter()
            for path in found:
                for first, second in itertools.pairwise(path):
                    waits.add(first, second)
            waits.prepare()
        return found

    def test_one_switch(self) -> None:
        self.check(fabric("fat-tree"), "minhop")

    def test_two_tiers_load_all_uplinks_alike(self) -> None:
        found = self.check(fabric("fat-tree", servers=32), "ftree")
        uplinks = Counter(path[0] for path in found if len(path) == 3)
        # A leaf's 4 servers send to 28 others over 4 uplinks.
        self.assertEqual(list(uplinks.values()), [28] * 32)

    def test_three_tiers_partly_filled(self) -> None:
        found = self.check(fabric("fat-tree", servers=42), "ftree")
        self.assertEqual(max(map(len, found)), 5)

    def test_rails(self) -> None:
        self.check(fabric("rail-optimized", nics=4), "ftree")

    def test_adaptive_routing_falls_back(self) -> None:
        text = fabric("fat-tree", servers=16).replace("destination", "adaptive")
        self.check(text, "ftree")
        self.assertIn("routing-engine", self.findings)
        self.assertIn("ar_ftree,", (self.out / "opensm/net/opensm.conf").read_text())

    def test_tori(self) -> None:
        for sizes, servers, switches in ("3, 4, 3", 36, 5), ("2, 5", 9, 4):
            with self.subTest(sizes):
                torus = f"{{kind: torus, dimensions: [{sizes}]}}"
                found = self.check(fabric(torus, servers), "torus-2QoS")
                self.assertEqual(max(map(len, found)), switches)

    def test_other_graphs(self) -> None:
        ring = "{kind: torus, dimensions: [24]}"
        for kind in "dragonfly", "dragonfly-plus", "slim-fly", ring:
            with self.subTest(kind):
                self.check(fabric(kind, servers=24), "nue")

    def test_each_separate_rail_has_a_manager(self) -> None:
        self.configure(fabric("rail-only", servers=12, nics=2))
        seen: set[Cable] = set()
        for number in 1, 2:
            with Subnet(self.out, f"net/subnet-{number}") as subnet:
                self.assertEqual(subnet.engine(), "ftree")
                seen |= cables(subnet.nodes())
        self.assertEqual(seen, self.planned())

    def test_roots_keep_ftree_when_an_uplink_is_lost(self) -> None:
        subnet = self.start(fabric("fat-tree", servers=32))
        leaf = next(n for n in subnet.nodes().values() if n.name == "leaf-2")
        subnet.console(f'Unlink "{leaf.id}"[8]')
        subnet.reload()
        self.assertEqual(len(self.planned() - cables(subnet.nodes())), 1)
        self.assertEqual(subnet.engine(), "ftree")


class Tenants(Case):
    def tables(self, subnet: Subnet) -> dict[str, list[int]]:
        """By server. All its ports, and the switch ports that face them, must agree."""
        nodes = subnet.nodes()
        tables: dict[str, list[int]] = {}
        for node in nodes.values():
            if node.is_switch:
                continue
            first, *rest = subnet.pkeys(node)
            keys = [first, *sorted(rest)]
            self.assertEqual(tables.setdefault(node.name.split()[0], keys), keys)
            leaf, port = node.peers[1]
            self.assertCountEqual(subnet.pkeys(nodes[leaf], port), keys)
        return tables

    def test_keys_follow_the_tenants(self) -> None:
        text = fabric("rail-optimized", nics=2) + TENANTS
        subnet = self.start(text)
        # The top bit makes a full member. Two ports talk if one of them has it.
        red, blue = [0x8010, 0x0030, 0x7FFF], [0x8020, 0x0030, 0x7FFF]
        green, store, free = [0x8040, 0x7FFF], [0x8030, 0x7FFF], [0x7FFF]
        wanted = dict(h1=red, h5=red, h2=blue, h6=blue, h3=green, h4=green)
        wanted |= dict(h7=store, h8=free)
        self.assertEqual(self.tables(subnet), wanted)
        self.assertIn("management-key", self.findings)

        self.configure(text.replace("h[1,5]", "h[1,8]").replace("h[3-4]", "h3"))
        subnet.reload()
        self.assertEqual(self.tables(subnet), wanted | dict(h4=free, h5=free, h8=red))

    def test_a_base_config_cannot_turn_enforcement_off(self) -> None:
        """ibsim forgets a port's enforcement bits, so OpenSM is asked instead."""
        base = "part_enforce off\nno_partition_enforcement TRUE\nsm_priority 13\n"
        (self.folder / "base.conf").write_text(base)
        site = "config: {base: {opensm: base.conf}}"
        subnet = self.start(fabric("fat-tree") + TENANTS + site)
        subnet.run("opensm", "-F", "opensm.conf", "-c", "effective.conf")
        settings = set((subnet.scratch / "effective.conf").read_text().splitlines())
        wanted = "part_enforce both", "no_partition_enforcement FALSE", "sm_priority 13"
        self.assertLessEqual(set(wanted), settings)

    def test_groups_are_never_more_open_than_asked(self) -> None:
        subnet = self.start(
            fabric("fat-tree", servers=10)
            + """
tenants:
  red:
    servers: h[1-5]
    id: 16
    groups: {a: "h[1-2]", b: h3, c: h4}
    allow: [{from: a, to: b}, {from: b, to: a}, {from: a, to: c}]
"""
        )
        tables = self.tables(subnet)
        self.assertEqual(tables["h2"], [0x8010, 0x7FFF, 0xB010])
        self.assertEqual(tables["h3"], [0x9010, 0x7FFF, 0xB010])
        self.assertEqual(tables["h4"], [0xA010, 0x7FFF])
        self.assertEqual(tables["h5"], [0x7FFF])
        self.assertEqual(self.findings["not-expressible"], ["red"])

    def test_a_tenant_larger_than_a_line(self) -> None:
        tenant = "tenants: {big: {servers: 'h[1-20]', id: 2}}"
        subnet = self.start(fabric("fat-tree", 21, nics=12, ports=36) + tenant)
        nodes = {node.name: node for node in subnet.nodes().values()}
        self.assertEqual(subnet.pkeys(nodes["h20 mlx5_11"]), [0x8002, 0x7FFF])
        self.assertEqual(subnet.pkeys(nodes["h21 mlx5_0"]), [0x7FFF])

    def test_classes_get_lanes_and_weights(self) -> None:
        classes = "    classes: {1: {weight: 3}, 3: {weight: 1}}\n"
        subnet = self.start(fabric("fat-tree", servers=12) + classes + TENANTS)
        nodes = {node.name: str(node.lid) for node in subnet.nodes().values()}
        lanes = subnet.run("smpquery", "sl2vl", nodes["h1 mlx5_0"])
        self.assertIn("| 0| 1| 0| 2| 0|", lanes)
        weights = subnet.run("smpquery", "vlarb", nodes["leaf-1"], "1")
        low = re.findall(r"0x\w+", weights.split("WEIGHT")[1])
        self.assertAlmostEqual(int(low[1], 16) / int(low[2], 16), 3, delta=0.1)
        ends = f"{nodes['h1 mlx5_0']}:{nodes['h5 mlx5_0']}"
        path = subnet.run("saquery", "-p", "--src-to-dst", ends)
        self.assertRegex(path, r"pkey\.+0x8010\s+qos_class\.+0x0\s+sl\.+0x1\n")
        ends = f"{nodes['h1 mlx5_0']}:{nodes['h2 mlx5_0']}"
        self.assertNotIn("pkey", subnet.run("saquery", "-p", "--src-to-dst", ends))


class Field(Case):
    def test_guids_come_from_a_dump_with_nameless_switches(self) -> None:
        text = fabric("rail-optimized", servers=8, nics=2) + TENANTS
        self.assertIn("placeholder-guids", self.configure(text, "first"))
        net = (self.folder / "first/ibsim/net/ibsim.net").read_text()
        net = re.sub(r"(0x|[HS]-)0200", r"\g<1>b83f", net)
        net = re.sub(r'"(leaf|spine)-\d+"', '"Quantum Mellanox Technologies"', net)
        (self.folder / "real.net").write_text(net.replace("mlx5_1", "mlx5_10"))
        with Subnet(self.folder / "first", "net", self.folder / "real.net") as subnet:
            (self.folder / "dump.txt").write_text(subnet.run("ibnetdiscover"))
            # Placeholders match no real port, and that opens nothing.
            adapter = next(n for n in subnet.nodes().values() if not n.is_switch)
            self.assertEqual(subnet.pkeys(adapter), [0x7FFF])

        findings = self.configure(text + "config: {guids: [dump.txt]}")
        self.assertEqual([code for code in findings if "guid" in code], [])
        with Subnet(self.out, "net", self.folder / "real.net") as subnet:
            self.assertEqual(subnet.engine(), "ftree")
            nodes = {node.name: node for node in subnet.nodes().values()}
            self.assertEqual(subnet.pkeys(nodes["h3 mlx5_10"]), [0x8040, 0x7FFF])
            names = str(self.out / "opensm/net/node-name-map")
            named = subnet.run("ibnetdiscover", "--node-name-map", names)
        seen = parse_nodes(named.replace("mlx5_10", "mlx5_1"))
        self.assertEqual(cables(seen), self.planned())

    def test_a_switch_is_drained_from_its_neighbours(self) -> None:
        site = "config: {drained: [spine-1]}"
        subnet = self.start(fabric("fat-tree", servers=12) + site)
        # In ibsim a disabled port's link stays up, so it is taken down here.
        spine = next(n for n in subnet.nodes().values() if n.name == "spine-1")
        subnet.console(f'Unlink "{spine.id}"')
        subnet.reload()
        for _ in range(2):
            subnet.run(str(self.out / "opensm/net/drain.sh"))
        nodes = {node.name: node for node in subnet.nodes().values()}
        drained = 0
        for cable in self.planned():
            ends = dict(cable)
            if ends.pop("spine-1", None) is None:
                continue
            leaf, port = ends.popitem()
            state = subnet.run("smpquery", "portinfo", str(nodes[leaf].lid), port)
            self.assertRegex(state, r"PhysLinkState:\.+Disabled")
            drained += 1
        self.assertEqual(drained, 6)


if __name__ == "__main__":
    if missing():
        print("Skipped, for want of", ", ".join(missing()))
        sys.exit(77)
    PROGRAM = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
