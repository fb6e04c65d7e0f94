"""Acceptance from written files, and from what the real tools print of ibsim."""

import csv
import hashlib
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from infiniband import Subnet, missing

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
PLAN = """servers:
  h: {names: "h[1-8]", gpus: 1, nics: 1, nic_speed: 200G}
fabrics:
  net: {transport: infiniband, switch: {ports: 4, speed: 200G}, topology: fat-tree}
"""
TEST = """ RDMA_Write {kind} Test
 Dual-port : OFF Device : mlx5_0
 local address: LID {a:#x} QPN 0x1
 remote address: LID {b:#x} QPN 0x1
"""
BANDWIDTH = " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n 65536 5000 0.00 {} 0.7\n"
LATENCY = " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n 2 1000 1.0 9.0 {}\n"
MLXLINK = """u@h1:~$ mlxlink -d {port} -m -c
Operational Info
State : Active
Cable Type : {cable}
FW Version : 46.0120.7
Rx Power Current [dBm] : {rx}
Time Since Last Clear [Min] : {minutes}
Raw Physical BER : {ber}
"""
NCCL = """# Collective test starting: all_reduce_perf
#  Rank  0 Group  0 Pid 1 on h1 device  0 [0x18] GPU
#  Rank  1 Group  0 Pid 1 on {host} device  0 [0x18] GPU
# size count type redop root time algbw busbw #wrong time algbw busbw #wrong
268435456 67108864 float sum -1 11185 24.00 24.00 0 11185 24.00 24.00 0
# Out of bounds values : 0 OK
"""


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("c.yaml", PLAN)

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        with open(self.root / name, "a") as file:
            file.write(text)

    def call(self, *words: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([PROGRAM, *words], cwd=self.root, capture_output=True, text=True, timeout=120)

    def table(self, name: str) -> list[dict[str, str]]:
        with open(self.root / name, encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def accept(self, contract: str) -> Any:
        words = ["--before", "before"] if (self.root / "before").exists() else []
        words += ["--set", f"acceptance={{{contract}}}", "--json", "--out", "out"]
        done = self.call("audit", "c.yaml", "after", *words)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.result = json.loads(done.stdout)
        self.rows = self.table("out/acceptance.csv")
        if self.result["acceptance"]["failed"]:
            self.assertEqual(done.returncode, 1)
        return self.result["acceptance"]

    def of(self, host: str, criterion: str) -> str:
        (row,) = (r for r in self.rows if r["a_device"] == host and r["criterion"] == criterion)
        return f"{row['result']}: {row['detail']} [{row['evidence']}]"

    def codes(self) -> list[str]:
        return [finding["code"] for finding in self.result["findings"]]


class Written(Case):
    """Server hN has LID N."""

    def setUp(self) -> None:
        super().setUp()
        self.call("plan", "c.yaml", "--out", "plan", "--formats", "csv")
        self.peers = {}
        for row in self.table("plan/cables.csv"):
            a, b = ((row[f"{end}_device"], row[f"{end}_port"]) for end in "ab")
            self.peers |= {a: b, b: a}
        switches = sorted({name for name, _ in self.peers if name[0] != "h"})
        self.lids = {f"h{n}": n for n in range(1, 9)} | {name: 20 + n for n, name in enumerate(switches)}
        self.sweep("after", "Sat Jan  3 00:00:00 1970")

    def sweep(self, folder: str, date: str) -> None:
        def node(name: str) -> tuple[str, str]:
            server = name[0] == "h"
            return f'"{"H" if server else "S"}-{self.lids[name]:016x}"', f'"{name}{" mlx5_0" * server}"'

        text = f"#\n# Topology file: generated on {date}\n#\n"
        for name, lid in self.lids.items():
            if name[0] == "h":
                continue
            text += "\nSwitch 4 {} # {} base port 0 lid {} lmc 0\n".format(*node(name), lid)
            for (own, port), (peer, number) in sorted(self.peers.items()):
                if own == name:
                    identity, description = node(peer)
                    text += f"[{port}] {identity}[{number}] # {description} lid {self.lids[peer]} 4xHDR\n"
        (self.root / folder / "sweep.txt").unlink(missing_ok=True)
        self.write(f"{folder}/sweep.txt", text)

    def count(self, folder: str, end: tuple[str, str], errors: object, data: int) -> None:
        text = f"# Port counters: Lid {self.lids[end[0]]} port {end[1]} (CapMask: 0x1300)\n"
        self.write(f"{folder}/pq.txt", f"{text}SymbolErrorCounter:....{errors}\nPortXmitData:....{data}\n")

    def pair(self, a: int, b: int, value: float, kind: str = "BW") -> None:
        table = BANDWIDTH if kind == "BW" else LATENCY
        self.write("after/tests.txt", TEST.format(kind=kind, a=a, b=b) + table.format(value))

    def test_only_what_is_given_is_judged(self) -> None:
        report = self.accept("")
        self.assertEqual((report["verdict"], report["passed"]), ("passed", len(self.peers) // 2))
        self.assertEqual([criterion["name"] for criterion in report["criteria"]], ["cabling"])
        self.assertIn("link_flaps", report["not_judged"])
        for name, field in (("acceptance.csv", "table_sha256"), ("inputs.sha256", "inputs_sha256")):
            self.assertEqual(
                hashlib.sha256((self.root / "out" / name).read_bytes()).hexdigest(), report[field]
            )
        subprocess.run(["sha256sum", "--quiet", "-c", "out/inputs.sha256"], cwd=self.root, check=True)
        self.assertEqual([each["path"] for each in report["inputs"]], ["c.yaml", "after/sweep.txt"])

    def test_scope_and_cabling(self) -> None:
        a, b = ("h1", "1"), ("h8", "1")
        self.peers |= {a: self.peers[b], self.peers[b]: a, b: self.peers[a], self.peers[a]: b}
        self.sweep("after", "")
        report = self.accept('hosts: "h[1-3]"')
        self.assertEqual((report["passed"], report["failed"]), (2, 1))
        self.assertRegex(self.of("h1", "cabling"), "^failed: miswired")
        for contract, words in (
            ("hosts: h9", "no server 'h9'"),
            ("fabrics: [nett]", "no fabric 'nett'"),
            ("min_bandwidth: 90", "min_bandwidth"),
            ("max_increase: {flaps: 0}", "link_flaps"),
        ):
            done = self.call("audit", "c.yaml", "after", "--set", f"acceptance={{{contract}}}")
            self.assertEqual(done.returncode, 2, contract)
            self.assertIn(words, done.stderr)
        done = self.call("audit", "c.yaml", "after", "--before", "after", "--set", "acceptance={}")
        self.assertIn("none is from after", done.stderr)

    def test_counters_that_were_not_seen_never_pass(self) -> None:
        cases = {
            "h1": ((5, 10), (8, 20), r"^passed: SymbolErrorCounter \+3 .*before/pq.txt:1; after/pq.txt:1"),
            "h2": ((5, 10), (9, 20), r"^failed: SymbolErrorCounter \+4"),
            "h3": ((0, 30), (0, 20), "^not checked.*reset"),
            "h4": ((65535, 10), (65535, 20), "^not checked.*saturated"),
            "h5": ((0, 10), ("N/A", 20), "^not checked.*N/A"),
            "h6": (None, (0, 20), "^not checked.*from before"),
            "h7": ((0, 10), None, "^not checked: One end only"),
            "h8": ((0, 10), (0, 10), "^not checked.*No traffic"),
        }
        for host, (before, after, _) in cases.items():
            for folder, reading, data in (("before", before, 1), ("after", after, 2)):
                if reading:
                    self.count(folder, (host, "1"), *reading)
                self.count(folder, self.peers[host, "1"], 0, data)
        report = self.accept('hosts: "h[1-8]", max_increase: {symbol_errors: 3}')
        for host, (_, _, expected) in cases.items():
            self.assertRegex(self.of(host, "symbol_errors"), expected)
        self.assertEqual([report[field] for field in ("passed", "failed", "untested")], [1, 1, 6])
        self.assertEqual([step["action"] for step in self.result["work"]], ["inspect"])

    def test_a_test_clears_only_links_that_it_must_cross(self) -> None:
        for a, b, gbps in ((1, 8, 180), (2, 1, 179.9), (3, 2, 100), (4, 99, 199), (5, 6, 90)):
            self.pair(a, b, gbps)
        self.pair(1, 8, 2.5, "Latency")
        report = self.accept("min_bandwidth: 90%, max_latency: 2us")
        results = [self.of(f"h{n}", "bandwidth").split(":")[0] for n in range(1, 9)]
        unseen = "not checked"
        self.assertEqual(results, ["passed", "failed", unseen, unseen, "failed", "failed", unseen, "passed"])
        self.assertRegex(self.of("h5", "bandwidth"), "either may be the cause")
        self.assertRegex(self.of("h1", "latency"), "^failed: 2.5 us")
        self.assertEqual(report["criteria"][1]["passed"], 2)
        self.assertIn("acceptance-unknown-test", self.codes())
        report = self.accept("min_bandwidth: 50G, test_trunks: false")
        self.assertEqual([link["a"] for link in report["links"]], ["h4:1", "h7:1"])

    def test_an_all_reduce_clears_a_lone_nic(self) -> None:
        self.write("after/known.log", NCCL.format(host="h2"))
        self.write("after/unknown.log", NCCL.format(host="stranger"))
        self.assertEqual(self.accept("min_bandwidth: 192G")["passed"], 2)
        self.assertEqual(self.accept("min_bandwidth: 193G")["passed"], 0)

    def test_modules_and_the_length_of_the_burn_in(self) -> None:
        def module(folder: str, port: str, minutes: int, rx: str = "0.5,-1", cable: str = "Optical") -> None:
            text = MLXLINK.format(port=port, cable=cable, rx=rx, minutes=minutes, ber="2E-7")
            self.write(f"{folder}/mlxlink.txt", text)

        def far(host: str) -> str:
            name, port = self.peers[host, "1"]
            return f"lid-{self.lids[name]} -p {port}"

        late = self.peers.pop(("h8", "1"))
        del self.peers[late]
        self.sweep("before", "Fri Jan  2 00:00:00 1970")
        module("before", "mlx5_0", 10)
        module("after", "mlx5_0", 10 + 23 * 60)
        module("after", far("h1"), 0)
        module("after", far("h2"), 0, rx="0.5,-7.25")
        module("after", far("h3"), 0, cable="Active cable (active copper / optics)")
        module("after", far("h4"), 0, rx="N/A", cable="Passive copper cable")
        self.accept(
            "rx_power_dbm: {min: -6}, max_raw_ber: 1e-7, min_burn_in: 24h, firmware: {modules: [46.120.7]}"
        )
        results = [self.of(f"h{n}", "rx_power").split(":")[0] for n in range(1, 5)]
        self.assertEqual(results, ["passed", "failed", "not checked", "not applicable"])
        self.assertRegex(self.of("h1", "raw_ber"), "^failed: 2e-07")
        self.assertRegex(self.of("h1", "module_firmware"), "^passed")
        self.assertRegex(self.of("h1", "burn_in"), "^failed: 23 h")
        self.assertRegex(self.of("h2", "burn_in"), "^passed: 24 h between the sweeps")
        self.assertRegex(self.of("h8", "burn_in"), "^not checked")

    def test_pdsh_is_split_by_host(self) -> None:
        lines = [
            "CA 'mlx5_0'",
            "\tCA type: MT4123",
            "\tFirmware version: 20.{}",
            "\tPort 1:",
            "\t\tState: Active",
        ]
        self.write("after/all.txt", "".join(f"h{n}: {line.format(n)}\n" for line in lines for n in (1, 2)))
        self.accept("firmware: {adapters: ['20.1']}")
        self.assertRegex(self.of("h1", "adapter_firmware"), "^passed: 20.1 .*all.txt:7")
        self.assertRegex(self.of("h2", "adapter_firmware"), "^failed: 20.2 .*all.txt:8")
        self.assertRegex(self.of("h3", "adapter_firmware"), "^not checked")

    def test_a_loop_that_import_leaves_out_is_no_error(self) -> None:
        a, b = ("leaf-1", "7"), ("leaf-1", "8")
        self.peers |= {a: b, b: a}
        self.sweep("after", "")
        path = self.root / "after/sweep.txt"
        path.write_text(path.read_text().replace("Switch 4", "Switch 8"))
        done = self.call("import", "after/sweep.txt", "--out", "seen.yaml")
        self.assertEqual(done.returncode, 0, done.stderr)
        findings = json.loads(self.call("audit", "seen.yaml", "after", "--json").stdout)["findings"]
        cabling = [(f["code"], f["severity"]) for f in findings if f["family"] == "cabling"]
        self.assertEqual(cabling, [("loopback-cable", "warning")])


class Ethernet(Case):
    def test_one_end_can_fail_a_link_but_not_pass_it(self) -> None:
        (self.root / "c.yaml").write_text(
            PLAN.replace("infiniband", "roce")
            + "config: {fabrics: {net: {interfaces: [eth2], rdma_devices: [mlx5_2]}}}\n"
        )
        for folder, errors in (("before", 0), ("after", 1)):
            for host, rise in (("h1", 0), ("h2", 7)):
                counters = f" rx_bytes_phy: {errors + 5}\n rx_crc_errors_phy: {errors * rise}\n"
                self.write(f"{folder}/{host}/ethtool-S.eth2.txt", "NIC statistics:\n" + counters)
        self.accept("max_increase: {receive_errors: 0, remote_errors: 0}")
        self.assertRegex(self.of("h1", "receive_errors"), "^not checked: One end only")
        self.assertRegex(self.of("h2", "receive_errors"), r"^failed: rx_crc_errors_phy \+7")
        self.assertRegex(self.of("h2", "remote_errors"), "^not applicable")


class Simulated(Case):
    def test_burn_in(self) -> None:
        if missing():
            self.skipTest("ibsim, opensm or infiniband-diags is missing")
        self.call("config", "c.yaml", "--target", "ibsim", "--target", "opensm", "--out", "config")
        with Subnet(self.root / "config", "net") as subnet:
            nodes = {node.name: node for node in subnet.nodes().values()}

            def count(host: int, counter: str, value: int) -> None:
                switch, port = nodes[f"h{host} mlx5_0"].peers[1]
                subnet.console(f'PerformanceSet "{switch}"[{port}] PortCounters.{counter}={value}')

            def collect(folder: str) -> None:
                self.write(f"{folder}/sweep.txt", subnet.run("ibnetdiscover"))
                script = "ibqueryerrors || true"  # It fails when it finds errors.
                self.write(f"{folder}/errors.txt", subnet.run("sh", "-c", script))
                for node in nodes.values():
                    for port in node.peers:
                        self.write(f"{folder}/pq.txt", subnet.run("perfquery", str(node.lid), str(port)))

            count(1, "SymbolErrorCounter", 40)
            count(3, "SymbolErrorCounter", 9)
            count(4, "SymbolErrorCounter", 65535)
            collect("before")
            count(1, "SymbolErrorCounter", 42)
            count(2, "LinkDownedCounter", 1)
            count(3, "SymbolErrorCounter", 1)
            collect("after")
        contract = "max_increase: {symbol_errors: 2, link_flaps: 0}"
        report = self.accept(contract)
        verdicts = {link["a"]: link["verdict"] for link in report["links"]}
        self.assertEqual(verdicts, {"h2:1": "failed", "h3:1": "untested", "h4:1": "untested"})
        self.assertRegex(self.of("h1", "symbol_errors"), r"^passed.*\+2 \(40 to 42\)")

        for folder in ("before", "after"):
            (self.root / folder / "pq.txt").unlink()
        report = self.accept(contract)
        self.assertEqual((report["passed"], report["failed"]), (0, 1))
        self.assertRegex(self.of("h2", "link_flaps"), "^failed.*errors.txt")


if __name__ == "__main__":
    unittest.main()
