"""Wrong cables in ibsim, seen by ibnetdiscover, and in network namespaces, seen by lldpd.

Each is found, nothing else is, and the work list mends them.
"""

import contextlib
import csv
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import netlab
from infiniband import Subnet, missing

DESCRIPTION = """
servers:
  host: {{names: "gpu[01-{servers:02}]", gpus: {nics}, nics: {nics}, nic_speed: 200G}}
fabrics:
  net:
    transport: {transport}
    switch: {{ports: {ports}, speed: 200G}}
    topology: rail-optimized
racks: {{}}
"""

End = tuple[str, str]  # A device and its port, as in the plan.
Found = tuple[str, frozenset[str]]  # A code, and the ports that it names.


def found(code: str, *ends: End) -> Found:
    return code, frozenset(f"{device}:{port}" for device, port in ends)


class Site:
    """A plan, and its cables as they are."""

    def __init__(self, folder: Path, **settings: object) -> None:
        self.folder = folder
        self.description = folder / "cluster.yaml"
        self.description.write_text(DESCRIPTION.format(**settings))
        netlab.run(PROGRAM, "plan", self.description, "--out", folder / "plan", "--formats", "csv")
        self.peers: dict[End, End] = {}
        self.slow: set[End] = set()
        with open(folder / "plan/cables.csv", encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                self.join((row["a_device"], row["a_port"]), (row["b_device"], row["b_port"]))
        self.planned = dict(self.peers)

    def join(self, a: End, b: End) -> None:
        assert a not in self.peers and b not in self.peers, f"{a} or {b} is not free"
        self.peers |= {a: b, b: a}

    def unplug(self, end: End) -> End:
        far = self.peers.pop(end)
        del self.peers[far]
        return far

    def rotate(self, code: str, *ends: End) -> Found:
        fars = [self.unplug(end) for end in ends]
        for end, far in zip(ends, fars[1:] + fars[:1]):
            self.join(end, far)
        return found(code, *ends, *fars)

    def seed_faults(self, seed: int) -> set[Found]:
        """No two touch the same pair of devices, so that none cancels or joins another."""
        chance = random.Random(seed)
        hosts = chance.sample(sorted({device for device, _ in self.peers if device.startswith("gpu")}), 4)
        rails = sorted(port for device, port in self.peers if device == hosts[0])
        trunks = sorted(
            a for a, b in self.peers.items() if a[0].startswith("leaf") and b[0].startswith("spine")
        )
        first = chance.choice(trunks)
        second = chance.choice(
            [a for a in trunks if a[0] != first[0] and self.peers[a][0] != self.peers[first][0]]
        )
        gone = hosts[2], chance.choice(rails)
        return {
            self.rotate("swapped-cables", *((hosts[0], rail) for rail in chance.sample(rails, 2))),
            self.rotate("miswired", *((hosts[1], rail) for rail in chance.sample(rails, 3))),
            self.rotate("swapped-cables", first, second),
            found("missing-link", gone, self.unplug(gone)),
        }

    def audit(self, *paths: Path) -> tuple[set[Found], Any]:
        out = self.folder / "audit"
        command = [PROGRAM, "audit", self.description, *paths, "--json", "--out", out]
        done = subprocess.run(command, capture_output=True, text=True, timeout=netlab.PATIENCE)
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert done.returncode == (1 if result["errors"] else 0)
        assert [check["not_checked"] for check in result["checks"] if check["what"] == "links of net"] == [0]
        return {
            (finding["code"], frozenset(place for place in finding["where"] if ":" in place))
            for finding in result["findings"]
            if finding["severity"] != "note"
        }, result

    def do_the_work(self) -> int:
        """Follows the last audit's list to the letter, and counts the plugs that it moved."""
        with open(self.folder / "audit/work.csv", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        for row in rows:
            source, target, far = (
                (row[f"{end}_device"], row[f"{end}_port"]) for end in ("from", "to", "far")
            )
            assert row["far_rack"]
            if row["action"] in ("remove", "unplug", "move"):
                assert self.unplug(source) == far
            if row["action"] in ("move", "plug", "add"):
                self.join(target, far)
            if row["action"] == "inspect":
                self.slow -= {source, far}
        return sum(row["action"] in ("move", "plug") for row in rows)


class InfiniBand(unittest.TestCase):
    def setUp(self) -> None:
        if missing():
            self.skipTest("ibsim, opensm or infiniband-diags is missing")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.site = Site(self.folder, servers=16, nics=4, ports=16, transport="infiniband")
        self.out = self.folder / "out"
        netlab.run(
            PROGRAM,
            "config",
            self.site.description,
            "--target",
            "ibsim",
            "--target",
            "opensm",
            "--out",
            self.out,
        )

    def discover(self, nameless: bool = False) -> Path:
        """Recables the net file that `config` wrote, and has ibnetdiscover sweep it."""
        head, *records = (self.out / "ibsim/net/ibsim.net").read_text().split("\n\n")
        nodes = {}
        for record in records:
            identity, name, rail = re.findall(r'"([SH]-\w+)" # "(\S+?)(?: mlx5_(\d+))?"', record)[0]
            nodes[(name, str(int(rail) + 1)) if rail else name] = identity, record.split("\n[")[0]

        def port(end: End) -> tuple[Any, str]:
            return (end, "1") if end in nodes else end

        lines = {node: [text] for node, (_, text) in nodes.items()}
        for a, b in sorted(self.site.peers.items()):
            (node, number), (peer, peer_number) = port(a), port(b)
            rate = "1xHDR" if {a, b} & self.site.slow else "4xHDR"
            own = "lid 0 lmc 0 " if a in nodes else ""
            lines[node].append(f'[{number}] "{nodes[peer][0]}"[{peer_number}] # {own}"x" lid 0 {rate}')
        text = (
            "\n\n".join([head, *("\n".join(record) for record in lines.values() if len(record) > 1)]) + "\n"
        )
        if nameless:
            text = re.sub(r'# "(leaf|spine)-\d+" base', '# "Quantum Mellanox Technologies" base', text)
        (self.folder / "changed.net").write_text(text)
        return self.sweep(self.folder / "changed.net")

    def sweep(self, net: Path | None = None) -> Path:
        with Subnet(self.out, "net", net) as subnet:
            (self.folder / "seen.txt").write_text(subnet.run("ibnetdiscover"))
        return self.folder / "seen.txt"

    def test_the_plan_is_clean(self) -> None:
        self.assertEqual(self.site.audit(self.sweep())[1]["findings"], [])

    def test_seeded_faults(self) -> None:
        for seed in range(4):
            with self.subTest(seed=seed):
                expected = self.site.seed_faults(seed)
                slow = next(a for a, b in self.site.peers.items() if self.site.planned[a] == b)
                self.site.slow = {slow}
                expected.add(found("degraded-link", slow, self.site.peers[slow]))
                self.assertEqual(self.site.audit(self.discover(nameless=seed % 2 == 1))[0], expected)
                self.assertEqual(self.site.do_the_work(), 2 + 3 + 2)
                self.assertEqual(self.site.peers, self.site.planned)
        self.assertEqual(self.site.audit(self.discover())[1]["findings"], [])


class Lldp(unittest.TestCase):
    def setUp(self) -> None:
        if shutil.which("lldpd") is None or shutil.which("ip") is None:
            self.skipTest("lldpd or iproute2 is missing")
        try:
            netlab.Namespace().close()
        except PermissionError:
            self.skipTest("network namespaces need root")
        self.folder = self.enterContext(netlab.scratch())
        self.site = Site(self.folder, servers=4, nics=3, ports=8, transport="roce")

    @staticmethod
    def interface(end: End) -> str:
        return f"ens{2 * int(end[1])}np0" if end[0].startswith("gpu") else f"swp{end[1]}"

    @contextlib.contextmanager
    def running(self, work: Path) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            spaces = {}
            for device in sorted({device for device, _ in self.site.peers}):
                spaces[device] = stack.enter_context(contextlib.closing(netlab.Namespace()))
            next(iter(spaces.values())).ip(
                *(
                    f"link add name {self.interface(a)} netns {spaces[a[0]].path} type veth"
                    f" peer name {self.interface(b)} netns {spaces[b[0]].path}"
                    for a, b in self.site.peers.items()
                    if a < b
                )
            )
            for device, space in spaces.items():
                space.ip(
                    *(f"link set dev {self.interface(end)} up" for end in self.site.peers if end[0] == device)
                )
                # Servers keep lldpd's default, which gives a MAC address for a port.
                name = re.sub(r"gpu0", "GPU", device) + ".example.org"
                ports = "" if device.startswith("gpu") else "configure lldp portidsubtype ifname\n"
                settings = work / f"{device}.conf"
                settings.write_text(
                    f"configure system hostname {name}\nconfigure lldp tx-interval 1\n{ports}"
                    "configure lldp tx-hold 100\n"
                )
                space.start("lldpd", "-d", "-u", work / f"{device}.sock", "-O", settings)
            yield

    def listen(self) -> Path:
        """A folder with each device's neighbours, in lldpctl's three formats by turns."""
        work = Path(tempfile.mkdtemp(dir=self.folder))
        work.chmod(0o755)
        (work / "seen").mkdir()
        with self.running(work):
            for number, device in enumerate(sorted({device for device, _ in self.site.peers})):
                ask = ["lldpctl", "-u", str(work / f"{device}.sock"), "-f"]
                cables = sum(end[0] == device for end in self.site.peers)

                def heard() -> int:
                    text = subprocess.run(
                        [*ask, "keyvalue"], capture_output=True, text=True, timeout=60
                    ).stdout
                    return len(re.findall(r"chassis\.name=.*example\.org", text))

                netlab.wait_until(lambda: heard() == cables, f"the neighbours of {device}")
                text = netlab.run(*ask, ("json", "keyvalue", "plain")[number % 3])
                (work / "seen" / f"lldp_{device}.txt").write_text(text)
        return work / "seen"

    def test_seeded_faults(self) -> None:
        expected = self.site.seed_faults(1)
        self.assertEqual(self.site.audit(self.listen())[0], expected)
        self.assertEqual(self.site.do_the_work(), 2 + 3 + 2)
        self.assertEqual(self.site.peers, self.site.planned)
        self.assertEqual(self.site.audit(self.listen())[0], set())


if __name__ == "__main__":
    PROGRAM = str(Path(sys.argv.pop(1)).resolve())
    outcome = unittest.main(exit=False).result
    sys.exit(1 if not outcome.wasSuccessful() else 77 if outcome.skipped else 0)
