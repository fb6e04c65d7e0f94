"""Runs what `closwright config` wrote for the targets frr and host, in network namespaces.

    with netlab.scratch() as folder, netlab.Lab(program, folder, DESCRIPTION) as lab:
        lab.wait_for_bgp()
        lab.ping(lab.pairs(), expected=lab.pairs())

The cables come from `plan --out`, and all else from the generated files. The namespaces have no names, and
end with this process and its daemons.
"""

import contextlib
import csv
import ctypes
import json
import os
import re
import select
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

FRR = Path("/usr/lib/frr")
CLONE_NEWNET = 0x40000000
PATIENCE = 90  # Seconds; only a failing test waits this long.
GRACE = 0.3  # Seconds for what should not arrive, once all that should has.
LIBC = ctypes.CDLL(None, use_errno=True)
os.environ["PATH"] += ":/usr/sbin:/sbin"


def skip(why: str) -> None:
    print(f"skipped: {why}")
    sys.exit(77)


def require(*programs: str) -> None:
    for program in programs:
        if shutil.which(program) is None:
            skip(f"{program} is missing; run scripts/setup lab")


def require_frr() -> None:
    require("ip", "sysctl", "nft", "netplan", "vtysh", str(FRR / "bgpd"), str(FRR / "frr-reload.py"))
    try:
        Namespace().close()
    except PermissionError:
        skip("network namespaces need root")


def run(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=PATIENCE)
    if done.returncode != 0:
        raise AssertionError(f"{command} gave {done.returncode}:\n{stdin}{done.stdout}{done.stderr}")
    return done.stdout


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(0.1)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="closwright-lab-") as name:
        os.chmod(name, 0o755)  # FRR's daemons drop root.
        yield Path(name)


def configure(program: str, folder: Path, description: str, *flags: str) -> tuple[Path, Any]:
    """The new folder that `config` wrote both targets into, and its JSON."""
    work = Path(tempfile.mkdtemp(dir=folder))
    (work / "cluster.yaml").write_text(description)
    if "--target" not in flags:
        flags += ("--target", "frr", "--target", "host")
    result = run(program, "config", work / "cluster.yaml", "--out", work / "out", "--json", *flags)
    return work / "out", json.loads(result)


def networkd_files(netplan: Path, folder: Path) -> dict[str, list[tuple[str, dict[str, str]]]]:
    """What the real netplan makes of a file: the sections of each file for systemd-networkd."""
    root = Path(tempfile.mkdtemp(dir=folder))
    (root / "etc/netplan").mkdir(parents=True)
    Path(shutil.copy(netplan, root / "etc/netplan/60-closwright.yaml")).chmod(0o600)
    run("netplan", "generate", "--root-dir", root)
    files = {}
    for path in sorted((root / "run/systemd/network").iterdir()):
        files[path.name.removeprefix("10-netplan-")] = [
            (name, dict(re.findall(r"^(\w+)=(.*)$", body, re.M)))
            for name, body in re.findall(r"^\[(\w+)\]\n([^\[]*)", path.read_text(), re.M)
        ]
    return files


def ip_commands(sections: list[tuple[str, dict[str, str]]], device: str) -> list[str]:
    """What systemd-networkd does for a .network file."""
    commands = [f"link set dev {device} up"]
    for name, keys in sections:
        if name == "Link" and "MTUBytes" in keys:
            commands.append(f"link set dev {device} mtu {keys['MTUBytes']}")
        elif name == "Network" and "Address" in keys:
            commands.append(f"address add {keys['Address']} dev {device}")
        elif name == "Route":
            commands.append(
                f"route add {keys['Destination']} via {keys['Gateway']} dev {device}"
                f" table {keys.get('Table', 'main')} metric {keys.get('Metric', '0')}"
            )
        elif name == "RoutingPolicyRule":
            commands.append(f"rule add from {keys['From']} table {keys['Table']} priority {keys['Priority']}")
    return commands


def _check(status: int) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class Namespace:
    """Processes and sockets that are made inside `with namespace.entered()` belong to it."""

    def __init__(self) -> None:
        with self._returning():
            _check(LIBC.unshare(CLONE_NEWNET))
            self.handle = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        self.path = f"/proc/{os.getpid()}/fd/{self.handle}"
        self.daemons: list[subprocess.Popen[bytes]] = []

    @staticmethod
    @contextlib.contextmanager
    def _returning() -> Iterator[None]:
        with open("/proc/thread-self/ns/net") as home:
            try:
                yield
            finally:
                if not os.path.samestat(os.fstat(home.fileno()), os.stat("/proc/thread-self/ns/net")):
                    _check(LIBC.setns(home.fileno(), CLONE_NEWNET))

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        with self._returning():
            _check(LIBC.setns(self.handle, CLONE_NEWNET))
            yield

    def run(self, *command: str | Path, stdin: str = "") -> str:
        with self.entered():
            return run(*command, stdin=stdin)

    def ip(self, *commands: str) -> None:
        self.run("ip", "-batch", "-", stdin="".join(f"{command}\n" for command in commands))

    def start(self, *command: str | Path) -> None:
        with self.entered():
            self.daemons.append(
                subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            )

    def open(self, kind: int, protocol: int = 0) -> socket.socket:
        with self.entered():
            return socket.socket(socket.AF_INET, kind | socket.SOCK_NONBLOCK, protocol)

    def sent_bytes(self) -> dict[str, int]:
        links = json.loads(self.run("ip", "-json", "-stats", "link"))
        return {link["ifname"]: link["stats64"]["tx"]["bytes"] for link in links}

    def signal(self, number: int) -> None:
        for daemon in self.daemons:
            daemon.send_signal(number)

    def close(self) -> None:
        self.signal(signal.SIGCONT)
        self.signal(signal.SIGTERM)
        for daemon in self.daemons:
            try:
                daemon.wait(10)
            except subprocess.TimeoutExpired:
                daemon.kill()
                daemon.wait()
        os.close(self.handle)


class Router(Namespace):
    """A namespace with FRR's daemons."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.loaded = ""
        shutil.chown(self.folder, "frr", "frr")
        (self.folder / "vtysh.conf").touch()

    def start_daemon(self, name: str) -> None:
        self.start(
            *(FRR / name, "-P", "0", "-f", "/dev/null", "-i", self.folder / f"{name}.pid"),
            *("-z", self.folder / "zebra.api", "--vty_socket", self.folder),
        )

    def wait_for_daemon(self, name: str) -> None:
        wait_until((self.folder / f"{name}.vty").exists, name)

    def vtysh(self, *arguments: str | Path) -> str:
        return self.run("vtysh", "--vty_socket", self.folder, "--config_dir", self.folder, *arguments)

    def load(self, config: Path) -> None:
        """The first config as at boot, and later ones by frr-reload."""
        text = config.read_text()
        if not self.loaded:
            self.vtysh("-f", config)
        elif text != self.loaded:
            self.reload(config, "--reload")
        self.loaded = text

    def reload(self, config: Path, action: str) -> str:
        # As on a switch, the file is in place first. Otherwise frr-reload would save the running config.
        own = shutil.copy(config, self.folder / "frr.conf")
        return self.run(
            *(FRR / "frr-reload.py", action, "--stdout", own, "--vty_socket", self.folder),
            *("--confdir", self.folder, "--rundir", self.folder),
        )

    def sessions(self) -> list[str]:
        summary = json.loads(self.vtysh("-c", "show bgp ipv4 unicast summary json"))
        return [peer["state"] for peer in summary["peers"].values()]

    def next_hops(self, address: str) -> set[str]:
        """The ports by which the kernel would send to an address."""
        with self.entered():
            found = subprocess.run(
                ["ip", "route", "get", "fibmatch", address], capture_output=True, text=True
            )
        return set(re.findall(r" dev (\S+)", found.stdout))


class Nic(NamedTuple):
    host: str
    rail: int
    address: str


Pair = tuple[Nic, Nic]
End = tuple[str, str]  # A device and its interface.


class Lab:
    """One fabric. This kernel may lack bonds, so a bond's settings go to its primary."""

    def __init__(self, program: str, folder: Path, description: str) -> None:
        self.program, self.folder, self.description = program, folder, description
        self.switches: dict[str, Router] = {}
        self.hosts: dict[str, Namespace] = {}
        self.nics: list[Nic] = []
        self.cables: list[tuple[End, End]] = []
        self.networks: dict[End, list[tuple[str, dict[str, str]]]] = {}
        self.out = folder
        self._round = 0

    def __enter__(self) -> "Lab":
        try:
            self.out, _ = configure(self.program, self.folder, self.description)
            self._cable()
            for name in self.hosts:
                self._set_up_host(name)
            for daemons in (["zebra"], ["staticd", "bgpd"]):
                for step in (Router.start_daemon, Router.wait_for_daemon):
                    for switch in self.switches.values():
                        for daemon in daemons:
                            step(switch, daemon)
            self.apply(self.out)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for switch in self.switches.values():
            switch.signal(signal.SIGTERM)
        for namespace in (*self.switches.values(), *self.hosts.values()):
            namespace.close()

    def _cable(self) -> None:
        run(self.program, "plan", self.out.parent / "cluster.yaml", "--out", self.out.parent / "plan")
        interfaces = {}
        for path in sorted((self.out / "host").iterdir()):
            self.hosts[path.name] = Namespace()
            interfaces[path.name] = re.findall(r'^    "(.*)":$', (path / "netplan.yaml").read_text(), re.M)
        for path in sorted((self.out / "frr").iterdir()):
            self.switches[path.name] = Router(self.folder)

        def end(device: str, label: str) -> End:
            return device, interfaces[device].pop(0) if device in self.hosts else f"swp{label}"

        with open(self.out.parent / "plan/cables.csv", encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                self.cables.append((end(row["a_device"], row["a_port"]), end(row["b_device"], row["b_port"])))
        everyone: dict[str, Namespace] = {**self.hosts, **self.switches}
        next(iter(everyone.values())).ip(
            *(
                f"link add name {p} netns {everyone[a].path} type veth peer name {q} netns {everyone[b].path}"
                for (a, p), (b, q) in self.cables
            )
        )
        for namespace in everyone.values():
            namespace.ip("link set dev lo up")

    def _set_up_host(self, name: str) -> None:
        files = networkd_files(self.out / "host" / name / "netplan.yaml", self.folder)
        networks = {
            Path(file).stem: sections for file, sections in files.items() if file.endswith(".network")
        }
        settings = (self.out / "host" / name / "sysctl.conf").read_text()
        for device, sections in list(networks.items()):
            keys = dict(sections)["Network"]
            if keys.get("PrimarySlave") == "true":
                networks[device] = networks.pop(keys["Bond"])
                settings = settings.replace(f".{keys['Bond']}.", f".{device}.")
        commands = []
        for (host, device), _ in self.cables:
            if host != name:
                continue
            self.networks[name, device] = networks[device]
            commands += ip_commands(networks[device], device)
            if address := dict(networks[device])["Network"].get("Address"):
                self.nics.append(Nic(name, sum(nic.host == name for nic in self.nics), address.split("/")[0]))
        self.hosts[name].ip(*commands)
        self.hosts[name].run("sysctl", "-p", "-", stdin=settings)

    def apply(self, out: Path) -> None:
        """Puts another run's files to use on the switches."""
        for name, switch in self.switches.items():
            switch.run(out / "frr" / name / "switch.sh")
            switch.load(out / "frr" / name / "frr.conf")

    def wait_for_bgp(self) -> None:
        for name, switch in self.switches.items():
            wait_until(lambda: set(switch.sessions()) == {"Established"}, f"the sessions of {name}")
        for name, switch in self.switches.items():
            for nic in self.nics:
                wait_until(lambda: switch.next_hops(nic.address), f"a route from {name} to {nic}")

    def nic(self, host: str, rail: int = 0) -> Nic:
        return next(nic for nic in self.nics if (nic.host, nic.rail) == (host, rail))

    def pairs(self) -> set[Pair]:
        return {(a, b) for a in self.nics for b in self.nics if a.host != b.host}

    def ports(self, device: str, peer: str) -> set[str]:
        """A device's interfaces towards another."""
        ends = self.cables + [(b, a) for a, b in self.cables]
        return {port for (own, port), (other, _) in ends if (own, other) == (device, peer)}

    def _probe(
        self, attempt: Callable[[list[Pair]], set[Pair]], pairs: Collection[Pair], expected: Collection[Pair]
    ) -> set[Pair]:
        passed: set[Pair] = set()
        deadline = time.monotonic() + PATIENCE / 3
        while True:
            passed |= attempt([pair for pair in pairs if pair not in passed])
            if passed >= set(expected) or time.monotonic() > deadline:
                return passed

    @staticmethod
    def _receive(sockets: Sequence[socket.socket], count: int) -> Iterator[tuple[socket.socket, bytes, Any]]:
        poller = select.poll()
        by_handle = {each.fileno(): each for each in sockets}
        for handle in by_handle:
            poller.register(handle, select.POLLIN)
        while ready := poller.poll(GRACE * 1000 if count > 0 else 0):
            for handle, _ in ready:
                with contextlib.suppress(OSError):
                    yield by_handle[handle], *by_handle[handle].recvfrom(65536)
                    count -= 1

    def _bound(self, stack: contextlib.ExitStack, nic: Nic, kind: int, port: int = 0) -> socket.socket:
        made = stack.enter_context(self.hosts[nic.host].open(kind, int(kind == socket.SOCK_RAW)))
        made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        made.setsockopt(socket.SOL_IP, socket.IP_TRANSPARENT, 1)  # So that a source can be forged.
        made.setsockopt(socket.SOL_IP, 10, 2)  # IP_MTU_DISCOVER: never fragment.
        made.bind((nic.address, port))
        return made

    def ping(self, pairs: Collection[Pair], expected: Collection[Pair], size: int = 64) -> set[Pair]:
        """The pairs whose echo of `size` bytes, IP's header included, comes back. As in `udp` and `tcp`,
        `expected` only says how long to keep trying."""

        def attempt(left: list[Pair]) -> set[Pair]:
            self._round += 1
            passed = set()
            with contextlib.ExitStack() as stack:
                sockets = {nic: self._bound(stack, nic, socket.SOCK_RAW) for nic in {a for a, _ in left}}
                for number, (a, b) in enumerate(left):
                    checksum = 0xFFFF - (0x0800 + self._round + number)
                    with contextlib.suppress(OSError):
                        request = struct.pack("!BBHHH", 8, 0, checksum, self._round, number)
                        sockets[a].sendto(request.ljust(size - 20, b"\0"), (b.address, 0))
                for _, packet, _ in self._receive(list(sockets.values()), 2 * len(left)):
                    kind, _, _, sent_in, number = struct.unpack("!BBHHH", packet[20:28])
                    if kind == 0 and sent_in == self._round:
                        passed.add(left[number])
            return passed

        return self._probe(attempt, pairs, expected)

    def udp(
        self, pairs: Collection[Pair], expected: Collection[Pair], port: int, source_port: int = 0
    ) -> set[Pair]:
        """The pairs whose datagram arrives, one way. A sender's address need not be its own."""

        def attempt(left: list[Pair]) -> set[Pair]:
            with contextlib.ExitStack() as stack:
                ends = [self._bound(stack, nic, socket.SOCK_DGRAM, port) for nic in {b for _, b in left}]
                for number, (a, b) in enumerate(left):
                    sender = self._bound(stack, a, socket.SOCK_DGRAM, source_port)
                    with sender, contextlib.suppress(OSError):
                        sender.sendto(b"%d" % number, (b.address, port))
                arrived = [int(data) for _, data, _ in self._receive(ends, len(left))]
            return {left[number] for number in arrived}

        return self._probe(attempt, pairs, expected)

    def tcp(
        self, pairs: Collection[Pair], expected: Collection[Pair], port: int, source_port: int = 0
    ) -> set[Pair]:
        """The pairs that open a connection."""

        def attempt(left: list[Pair]) -> set[Pair]:
            passed = set()
            with contextlib.ExitStack() as stack:
                for nic in {b for _, b in left}:
                    self._bound(stack, nic, socket.SOCK_STREAM, port).listen(len(left))
                poller, clients = select.poll(), {}
                for a, b in left:
                    client = self._bound(stack, a, socket.SOCK_STREAM, source_port)
                    client.connect_ex((b.address, port))
                    clients[client.fileno()] = client, (a, b)
                    poller.register(client, select.POLLOUT)
                while ready := poller.poll(GRACE * 1000):
                    for handle, _ in ready:
                        poller.unregister(handle)
                        with contextlib.suppress(OSError):
                            clients[handle][0].getpeername()
                            passed.add(clients[handle][1])
            return passed

        return self._probe(attempt, pairs, expected)

    def spread(self, a: Nic, b: Nic, device: str, flows: int = 256) -> dict[str, int]:
        """Sends one full datagram in each of many flows that differ by source port alone, as queue pairs do.
        Gives how many left `device` by each port, from its byte counters."""
        size = 4000
        watched = self.switches.get(device) or self.hosts[device]
        before = watched.sent_bytes()
        with contextlib.ExitStack() as stack:
            end = self._bound(stack, b, socket.SOCK_DGRAM, 4791)
            for flow in range(flows):
                with self._bound(stack, a, socket.SOCK_DGRAM, 50000 + flow) as sender:
                    sender.sendto(bytes(size - 42), (b.address, 4791))  # Ethernet, IP and UDP are 42.
                if not select.select([end], [], [], 10)[0]:
                    raise AssertionError(f"flow {flow} from {a} to {b} was lost")
                end.recv(size)
        after = watched.sent_bytes()
        return {port: count for port in after if (count := (after[port] - before[port]) // size)}
