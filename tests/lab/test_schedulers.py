"""The files for Slurm, Ansible and Kubernetes, in the hands of real programs."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

PATH = os.environ.get("PATH", "") + ":/usr/sbin:/sbin"

FABRIC = """
servers:
  host: {{names: "h[1-{servers}]", gpus: {nics}, nics: {nics}, nic_speed: 200G}}
fabrics:
  net: {{switch: {{ports: 8, speed: 200G}}, topology: {topology}}}
"""

SLURM = """
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
SelectType=select/cons_tres
TopologyPlugin=topology/tree
SlurmdTimeout=0
StateSaveLocation={folder}
SlurmctldPidFile={folder}/slurmctld.pid
MailProg=/bin/true
AuthInfo=socket={folder}/munge.socket
NodeName=h[1-{servers}] NodeAddr=127.0.0.[1-{servers}] CPUs=8 State=IDLE
PartitionName=all Nodes=ALL Default=YES
"""

LOOPBACK = 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec "$@"'


def fabric(topology: str, servers: int, nics: int = 1) -> str:
    return FABRIC.format(topology=topology, servers=servers, nics=nics)


def have(*programs: str) -> bool:
    return all(shutil.which(name, path=PATH) for name in programs)


def have_namespaces() -> bool:
    if os.geteuid() != 0 or not have("unshare", "nsenter", "ip"):
        return False
    return subprocess.run(["unshare", "--net", "true"]).returncode == 0


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {
            "PATH": f"{self.folder}:{PATH}",
            "HOME": str(self.folder),
            "LC_ALL": "C.UTF-8",
            "SLURM_CONF": str(self.folder / "slurm.conf"),
        }

    def call(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=self.folder,
            env=self.environment,
            text=True,
            timeout=120,
        )

    def check(self, *command: str) -> subprocess.CompletedProcess[str]:
        result = self.call(*command)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result

    def configure(self, description: str, target: str) -> Path:
        (self.folder / "cluster.yaml").write_text(description)
        self.check(PROGRAM, "config", "cluster.yaml", "--out=out", "--target", target)
        return self.folder / "out" / target


@unittest.skipUnless(
    have("slurmctld", "scontrol", "salloc", "munged") and have_namespaces(),
    "needs Slurm, MUNGE, root and network namespaces",
)
class Slurm(Case):
    def spawn(self, *command: str) -> subprocess.Popen[bytes]:
        with open(self.folder / "log", "a") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder, env=self.environment)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def wait(self, process: subprocess.Popen[bytes], words: str) -> None:
        deadline = time.monotonic() + 120
        while words not in (log := (self.folder / "log").read_text()):
            self.assertTrue(process.poll() is None and time.monotonic() < deadline, log)
            time.sleep(0.02)

    def start(self, topology: str, servers: int, nics: int = 1) -> list[list[str]]:
        """Level by level, the nodes below each switch, as slurmctld sees them."""
        out = self.configure(fabric(topology, servers, nics), "slurm")
        shutil.copy(out / "topology.conf", self.folder)
        settings = SLURM.format(folder=self.folder, servers=servers)
        (self.folder / "slurm.conf").write_text(settings)
        (self.folder / "munge.key").write_bytes(os.urandom(128))
        files = [f"--{x}-file={self.folder}/munge.{x}" for x in ("key", "pid", "seed")]
        socket = f"--socket={self.folder}/munge.socket"
        self.wait(self.spawn("munged", "-F", "-f", socket, *files), "Created")
        # slurmctld listens on every address, so it gets a network of its own.
        alone = ["unshare", "--net", "sh", "-c", LOOPBACK, "sh"]
        daemon = self.spawn(*alone, "slurmctld", "-D", "-c", "-i")
        self.wait(daemon, "Running as primary")
        self.inside = ["nsenter", f"--net=/proc/{daemon.pid}/ns/net"]
        shown = self.check(*self.inside, "scontrol", "show", "topology").stdout
        log = (self.folder / "log").read_text()
        self.assertNotRegex(log, "(?i)invalid (node|host)|lack access|TOPOLOGY: warn")
        switches = re.findall(r"Level=(\d) .*Nodes=(\S+)", shown)
        levels = sorted({level for level, _ in switches})
        return [[nodes for own, nodes in switches if own == level] for level in levels]

    def test_rails_share_one_leaf_and_jobs_keep_to_it(self) -> None:
        levels = self.start("rail-optimized", servers=8, nics=4)
        self.assertEqual(levels, [["h[1-4]", "h[5-8]"], ["h[1-8]"]])
        allocate = [*self.inside, "salloc", "--no-shell", "--exclusive"]
        self.check(*allocate, "--nodelist=h1")
        self.check(*allocate, "--nodes=4")
        jobs = self.check(*self.inside, "squeue", "--noheader", "--format=%N").stdout
        self.assertCountEqual(jobs.split(), ["h1", "h[5-8]"])

    def test_three_tiers(self) -> None:
        leaves, pods, top = self.start("fat-tree", servers=42)
        self.assertEqual((len(leaves), leaves[-1]), (11, "h[41-42]"))
        self.assertEqual(pods, ["h[1-16]", "h[17-32]", "h[33-42]"])
        self.assertEqual(top, ["h[1-42]"])

    def test_separate_rails(self) -> None:
        self.assertEqual(self.start("rail-only", servers=12, nics=2)[-1], ["h[1-12]"])

    def test_dragonfly_groups(self) -> None:
        shape = "{kind: dragonfly, routers_per_group: 2, endpoints_per_router: 2}"
        _, groups, top = self.start(shape, servers=12)
        self.assertEqual((groups, top), (["h[1-4]", "h[5-8]", "h[9-12]"], ["h[1-12]"]))

    def test_torus(self) -> None:
        routers, top = self.start("{kind: torus, dimensions: [3, 3]}", servers=9)
        self.assertEqual((len(routers), top), (9, ["h[1-9]"]))


@unittest.skipUnless(have("ansible-inventory"), "needs Ansible")
class Ansible(Case):
    def test_names_stay_text(self) -> None:
        (self.folder / "inventory.csv").write_text("device,management\nleaf-1,192.0.2.7/24\n")
        text = fabric("fat-tree", 9).replace("h[1-9]", "007,1e3,no,null,1.50,h[1-4]")
        text += "tenants: {a-b: {servers: '007,no'}, a_b: {servers: '1e3'}}\n"
        out = self.configure(text + "config: {inventory: inventory.csv}", "ansible")
        result = self.check("ansible-inventory", "--list", f"-i{out}/inventory.yaml")
        self.assertEqual(result.stderr, "")
        groups = json.loads(result.stdout)
        self.assertLessEqual({"007", "null", "1.50"}, set(groups["servers"]["hosts"]))
        self.assertEqual(groups["tenant_a_b"]["hosts"], ["1e3"])
        self.assertEqual(groups["tenant_a_b_"]["hosts"], ["007", "no"])
        self.assertEqual(groups["tier_0"]["hosts"], ["leaf-1", "leaf-2", "leaf-3"])
        leaf = groups["_meta"]["hostvars"]["leaf-1"]
        self.assertEqual(leaf["ansible_host"], "192.0.2.7")


@unittest.skipUnless(have("shellcheck"), "needs ShellCheck")
class Scripts(Case):
    def test_shellcheck_passes(self) -> None:
        text = fabric("rail-optimized", servers=8, nics=2)
        out = self.configure(text, "kubernetes")
        self.check("shellcheck", str(out / "label-nodes.sh"))
        out = self.configure(text, "containerlab")
        self.check("shellcheck", str(out / "servers/h1.sh"))
        text = text.replace("{switch:", "{transport: infiniband, switch:")
        out = self.configure(text + "config: {drained: [spine-1]}", "opensm")
        self.check("shellcheck", str(out / "net/drain.sh"))

    @unittest.skipUnless(have_namespaces(), "needs root and network namespaces")
    def test_a_lab_server_answers_by_the_nic_that_was_asked(self) -> None:
        out = self.configure(fabric("rail-optimized", 8, nics=2), "containerlab")
        script = out / "servers/h1.sh"
        first, second = re.findall(r"rule add from (\S+)", script.read_text())
        other = re.findall(r"rule add from (\S+)", (out / "servers/h8.sh").read_text())
        steps = [f"ip link add eth{n} type veth peer p{n}" for n in (1, 2)]
        steps += ["ip link set p1 up", "ip link set p2 up", str(script), str(script)]
        steps += [f"ip route get {other[0]} from {own}" for own in (first, second)]
        routes = self.check("unshare", "--net", "sh", "-c", " && ".join(steps)).stdout
        self.assertEqual(re.findall(r"dev (\S+)", routes), ["eth1", "eth2"])


if __name__ == "__main__":
    PROGRAM = str(Path(sys.argv.pop(1)).resolve())
    outcome = unittest.main(exit=False, verbosity=2).result
    if not outcome.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(outcome.skipped) == outcome.testsRun else 0)
