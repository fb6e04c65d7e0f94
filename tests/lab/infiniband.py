"""Runs ibsim and OpenSM on the files that `closwright config` wrote.

    with Subnet(out, "compute") as subnet:
        subnet.engine()          # "ftree"
        subnet.run("iblinkinfo")
        subnet.console('Unlink "S-0200010000000001"[3]')

ibsim-run replaces the InfiniBand driver with a socket of a unique name, so this needs
no root and touches no real adapter. OpenSM runs on the first switch.
"""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

PATH = os.environ.get("PATH", "") + ":/usr/sbin:/sbin"
PROGRAMS = ("ibsim", "ibsim-run", "opensm", "ibnetdiscover", "smpquery", "stdbuf")
PATIENCE_S = 120


def missing() -> list[str]:
    """The programs that are needed and not installed."""
    return [name for name in PROGRAMS if shutil.which(name, path=PATH) is None]


@dataclass
class Node:
    """As ibnetdiscover lists it."""

    id: str
    name: str
    lid: int = 0
    port_guid: int = 0
    peers: dict[int, tuple[str, int]] = field(default_factory=dict)

    @property
    def is_switch(self) -> bool:
        return self.id.startswith("S-")


def parse_nodes(dump: str) -> dict[str, Node]:
    """The nodes of an ibnetdiscover dump, by id."""
    nodes = {}
    for record in dump.split("\n\n"):
        head = re.search(r'^(?:Switch|Ca)\s+\d+ "(\S+)"\s+# "(.*?)"', record, re.M)
        if head is None:
            continue
        node = nodes[head[1]] = Node(head[1], head[2])
        node.lid = int(re.findall(r"lid (\d+) lmc", record)[0])
        ports = r'^\[(\d+)\](?:\((\w+)\))?\s+"(\S+)"\[(\d+)\]'
        for port, guid, peer, peer_port in re.findall(ports, record, re.M):
            node.peers[int(port)] = (peer, int(peer_port))
            node.port_guid = int(guid or node.id[2:], 16)
    return nodes


class Subnet:
    """`folder` is the subnet's, below `out`/opensm and `out`/ibsim.

    `net` is another net file for ibsim, such as one with a fault in it.
    """

    def __init__(self, out: Path, folder: str, net: Path | None = None) -> None:
        self._managed = out.resolve() / "opensm"
        self._folder = folder
        self._net = (net or out / "ibsim" / folder / "ibsim.net").resolve()
        self._stack = ExitStack()

    def __enter__(self) -> "Subnet":
        with ExitStack() as stack:
            self._stack = stack
            self.scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self.environment = os.environ | {
                "PATH": PATH,
                "IBSIM_SOCKNAME": f"lab{uuid.uuid4().hex[:12]}",
                "OSM_CACHE_DIR": str(self.scratch),
                "OSM_TMP_DIR": str(self.scratch),
            }
            self._processes: list[subprocess.Popen[str]] = []
            self._start_simulator()
            self._start_manager()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _start(self, name: str, *command: str) -> None:
        with open(self.scratch / f"{name}.out", "w") as output:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=self.scratch,
                env=self.environment,
                text=True,
            )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        self._processes.append(process)

    def _start_simulator(self) -> None:
        limits = re.search(r"^# ibsim (.*) -s ", self._net.read_text(), re.M)
        options = limits[1].split() if limits else []
        self._start("ibsim", "stdbuf", "-o0", "ibsim", *options, "-s", str(self._net))
        self.wait("ibsim's prompt", lambda: "sim>" in self._read("ibsim.out"))

    def _start_manager(self) -> None:
        # Nothing changes but the folder in which the files would be installed.
        text = (self._managed / self._folder / "opensm.conf").read_text()
        config = self.scratch / "opensm.conf"
        config.write_text(
            text.replace("/etc/opensm/", f"{self._managed}/")
            + f"force_log_flush TRUE\nlog_file {self.scratch}/opensm.log\n"
            + f"dump_files_dir {self.scratch}\n"
        )
        self._start("opensm", "ibsim-run", "opensm", "-F", str(config))
        self.wait("SUBNET UP", lambda: "SUBNET UP" in self.log())

    def _read(self, name: str) -> str:
        path = self.scratch / name
        return path.read_text(errors="replace") if path.exists() else ""

    def wait(self, what: str, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not done():
            ended = any(process.poll() is not None for process in self._processes)
            if ended or time.monotonic() > deadline:
                logs = self._read("ibsim.out")[-2000:] + self.log()[-4000:]
                raise TimeoutError(f"waited in vain for {what}:\n{logs}")
            time.sleep(0.02)

    def log(self) -> str:
        """All that OpenSM has said."""
        return self._read("opensm.out") + self._read("opensm.log")

    def engine(self) -> str:
        """The engine that made the present routes. OpenSM falls back in silence."""
        return str(re.findall(r"(\S+) tables configured", self.log())[-1])

    def run(self, *command: str) -> str:
        """The output of a program that is attached to this subnet."""
        result = subprocess.run(
            ["ibsim-run", *command],
            capture_output=True,
            cwd=self.scratch,
            env=self.environment,
            text=True,
            timeout=PATIENCE_S,
        )
        if result.returncode != 0:
            raise RuntimeError(f"{command}: {result.stdout}{result.stderr}")
        return result.stdout

    def console(self, line: str) -> None:
        """Types a command into ibsim, and waits until it is done."""
        prompts = self._read("ibsim.out").count("sim>")
        print(line, file=self._processes[0].stdin, flush=True)
        self.wait(line, lambda: self._read("ibsim.out").count("sim>") > prompts)

    def reload(self) -> None:
        """Has OpenSM read its partitions again, and waits for the end of that sweep."""
        sweeps = self.log().count("SUBNET UP")
        self._processes[1].send_signal(signal.SIGHUP)
        self.wait("a new sweep", lambda: self.log().count("SUBNET UP") > sweeps)

    def nodes(self) -> dict[str, Node]:
        return parse_nodes(self.run("ibnetdiscover"))

    def pkeys(self, node: Node, port: int = 1) -> list[int]:
        """A port's table, in order and without its empty entries."""
        table = self.run("smpquery", "pkeys", str(node.lid), str(port))
        keys = [int(key, 16) for key in re.findall(r"0x[0-9a-f]{4}", table)]
        return [key for key in keys if key & 0x7FFF]

    def routes(self) -> dict[str, dict[int, int]]:
        """By switch id and destination LID, the port that a packet leaves by."""
        tables: dict[str, dict[int, int]] = {}
        for table in self.run("dump_fts", "-n").split("Unicast lids")[1:]:
            guid = re.findall(r"guid 0x(\w+)", table)[0]
            rows = re.findall(r"^0x(\w{4}) (\d{3})", table, re.M)
            tables[f"S-{guid}"] = {int(lid, 16): int(port) for lid, port in rows}
        return tables
