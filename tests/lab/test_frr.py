"""Brings generated fabrics up with the real FRR, nftables and netplan, and sends packets through them."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import unittest
from pathlib import Path

import netlab
from netlab import Lab, Nic, Pair, configure, wait_until

PROGRAM = ""

# Four leaves, and two links from each to each of two spines. h1 to h4 are on leaves 1 and 2.
RAILS = """
servers:
  gpu: {names: "h[1-8]", gpus: 2, nics: 2, nic_speed: 100G}
fabrics:
  net: {switch: {ports: 8, speed: 100G}, topology: {kind: rail-optimized}}
"""

# h8 is nobody's.
TENANTS = """
services:
  store: {servers: h7, id: 30}
tenants:
  red:
    id: 10
    servers: "h[1-2,5]"
    uses: [store]
    groups: {web: "h[1,5]", db: h2}
    allow: [{from: web, to: db, ports: [tcp/5432, udp/8000-8010, rdma]}]
  blue: {id: 20, servers: "h[3,6]", uses: [store]}
  green: {id: 21, servers: h4}
"""
VRFS = "config: {fabrics: {net: {isolation: vrf}}}"
OPEN = {"h1 h5", "h3 h6", "h1 h7", "h2 h7", "h5 h7", "h3 h7", "h6 h7"}
WEB_TO_DB = {"h1 h2", "h5 h2"}

BONDS = """
servers:
  gpu: {names: "h[1-4]", gpus: 1, nics: 1, nic_speed: 200G}
fabrics:
  net: {switch: {ports: 2, speed: 200G}, topology: {kind: fat-tree, dual_tor: true}, bond: active-backup}
"""

# For kernels without VRFs and VLANs: the real ip, with bridges and macvlans in their place.
NARROW_IP = r"""#!/bin/bash
[[ $* == *"route replace vrf"* ]] && exit 0
words=$(sed 's/type vrf table.*/type bridge/; s/type vlan id.*/type macvlan/; s/vlan_filtering.*//' <<<"$*")
PATH=${PATH#*:} exec ip ${words/vlan_tunnel on/}
"""


def turned(hosts: set[str]) -> set[str]:
    return {" ".join(reversed(pair.split())) for pair in hosts}


class Case(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = cls.enterClassContext(netlab.scratch())


class Rails(Case):
    lab: Lab

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.lab = cls.enterClassContext(Lab(PROGRAM, cls.folder, RAILS))
        cls.lab.wait_for_bgp()

    def setUp(self) -> None:
        self.near, self.far = self.lab.nic("h1"), self.lab.nic("h5")
        self.wait_for_spines("spine-1", "spine-2")

    def uplinks(self, leaf: str, *spines: str) -> set[str]:
        return {port for spine in spines for port in self.lab.ports(leaf, spine)}

    def wait_for_spines(self, *spines: str) -> None:
        lab = self.lab
        homes = {
            "leaf-1": self.near,
            "leaf-2": lab.nic("h1", 1),
            "leaf-3": self.far,
            "leaf-4": lab.nic("h5", 1),
        }
        for leaf in homes:
            for nic in (nic for home, nic in homes.items() if home != leaf):
                wanted = self.uplinks(leaf, *spines)
                wait_until(
                    lambda: lab.switches[leaf].next_hops(nic.address) == wanted, f"{leaf} to use {spines}"
                )

    def assert_all_reach_all(self) -> None:
        pairs = self.lab.pairs()
        self.assertEqual(len(pairs), 16 * 14)
        self.assertEqual(self.lab.ping(pairs, pairs, size=4200), pairs)

    def test_every_nic_reaches_every_other_with_full_packets(self) -> None:
        self.assertEqual(sum(len(switch.sessions()) for switch in self.lab.switches.values()), 2 * 16)
        self.assert_all_reach_all()

    def test_reloading_the_same_file_changes_nothing(self) -> None:
        changes = self.lab.switches["leaf-1"].reload(self.lab.out / "frr/leaf-1/frr.conf", "--test")
        self.assertNotRegex(changes, "router bgp|interface|ip route")

    def test_packets_leave_by_the_nic_of_their_source(self) -> None:
        for rail, device in enumerate(("net0", "net1")):
            for to in (self.far, self.lab.nic("h5", 1)):
                self.assertEqual(self.lab.spread(self.lab.nic("h1", rail), to, "h1", flows=4), {device: 4})

    def test_a_socket_without_a_source_keeps_to_the_rail_of_its_peer(self) -> None:
        for rail in (0, 1):
            with self.lab.hosts["h1"].open(socket.SOCK_DGRAM) as sender:
                sender.connect((self.lab.nic("h5", rail).address, 9))
                self.assertEqual(sender.getsockname()[0], self.lab.nic("h1", rail).address)

    def test_queue_pairs_of_two_nics_use_every_link_to_every_spine(self) -> None:
        counts = self.lab.spread(self.near, self.far, "leaf-1")
        self.assertEqual(set(counts), self.uplinks("leaf-1", "spine-1", "spine-2"))
        # 64 each, with a standard deviation of 7.
        self.assertGreater(min(counts.values()), 16)

    def test_traffic_survives_a_lost_spine(self) -> None:
        spine = self.lab.switches["spine-1"]
        ports = [port for leaf in range(1, 5) for port in self.lab.ports("spine-1", f"leaf-{leaf}")]
        spine.signal(signal.SIGSTOP)  # It has no last words.
        self.addCleanup(spine.signal, signal.SIGCONT)
        spine.ip(*(f"link set dev {port} down" for port in ports))
        self.addCleanup(spine.ip, *(f"link set dev {port} up" for port in ports))
        self.wait_for_spines("spine-2")
        self.assert_all_reach_all()
        self.assertEqual(
            set(self.lab.spread(self.near, self.far, "leaf-1")), self.uplinks("leaf-1", "spine-2")
        )

    def test_a_drained_spine_carries_nothing(self) -> None:
        out, _ = configure(PROGRAM, self.folder, RAILS, "--drain", "spine-2")
        self.addCleanup(self.lab.apply, self.lab.out)
        self.lab.apply(out)
        self.wait_for_spines("spine-1")
        self.assertEqual(
            set(self.lab.spread(self.near, self.far, "leaf-1")), self.uplinks("leaf-1", "spine-1")
        )
        self.assert_all_reach_all()

    def between(self, hosts: set[str]) -> set[Pair]:
        return {(a, b) for a, b in self.lab.pairs() if f"{a.host} {b.host}" in hosts}

    def test_tenants_reach_what_the_description_says_and_no_more(self) -> None:
        lab, pairs = self.lab, self.lab.pairs()
        out, _ = configure(PROGRAM, self.folder, RAILS + TENANTS)
        with contextlib.ExitStack() as stack:
            stack.callback(lab.apply, lab.out)
            lab.apply(out)
            lab.apply(out)
            both_ways = self.between(OPEN | turned(OPEN))
            allowed = both_ways | self.between(WEB_TO_DB)
            answered = both_ways | self.between(turned(WEB_TO_DB))
            self.assertEqual(lab.ping(pairs, both_ways), both_ways)
            self.assertEqual(lab.tcp(pairs, allowed, 5432), allowed)
            self.assertEqual(lab.tcp(pairs, both_ways, 5433), both_ways)
            self.assertEqual(lab.udp(pairs, allowed, 8010), allowed)
            self.assertEqual(lab.udp(pairs, both_ways, 8011), both_ways)
            self.assertEqual(lab.udp(pairs, answered, 40000, source_port=8000), answered)
            # RoCE's acknowledgements go to its own port.
            self.assertEqual(lab.udp(pairs, allowed | answered, 4791), allowed | answered)
            # The port that may answer cannot open connections.
            self.assertEqual(lab.tcp(pairs, both_ways, 22, source_port=5432), both_ways)

            # Blue, green, a free server and red's database each pose as one of red's web servers.
            web, store = lab.nic("h1").address, lab.nic("h7")
            forged = {
                (Nic(host, 0, web), to) for host in ("h2", "h3", "h4", "h8") for to in (store, self.far)
            }
            honest = {(self.near, store), (self.near, self.far)}
            self.assertEqual(lab.udp(forged | honest, honest, 9000), honest)
        # Without the filters the same forgeries arrive.
        self.assertEqual(lab.udp(forged, forged, 9000), forged)
        self.assert_all_reach_all()


class Bonds(Case):
    def test_routes_follow_a_bond_to_its_standby_and_back(self) -> None:
        with Lab(PROGRAM, self.folder, BONDS) as lab:
            lab.wait_for_bgp()
            pairs, host = lab.pairs(), lab.hosts["h1"]
            self.assertEqual(len(pairs), 4 * 3)
            self.assertEqual(lab.ping(pairs, pairs), pairs)
            self.assertIn("02:00:5e:00:01:01", host.run("ip", "neighbour"))
            network = lab.networks["h1", "net0"]
            settings = [line for line in netlab.ip_commands(network, "{0}") if not line.startswith("rule")]
            # By hand what a bond does. A port that is up and has no address stands for the standby.
            host.ip("link set net0 down", "link set net0 address 02:00:00:00:00:01")
            host.ip("link set net1 down", "link set net1 address 02:00:00:00:00:01", "address flush net0")
            host.ip(*(line.format("net1") for line in settings))
            self.assertEqual(lab.ping(pairs, pairs), pairs)
            self.assertEqual(
                lab.switches["leaf-2"].next_hops(lab.nic("h1").address), lab.ports("leaf-2", "h1")
            )
            host.ip("address flush net1", *(line.format("net0") for line in settings))
            self.assertEqual(lab.ping(pairs, pairs), pairs)
            self.assertIn("02:00:5e:00:01:01", host.run("ip", "neighbour", "show", "dev", "net0"))


class Files(Case):
    def leaf(self, description: str) -> Path:
        return configure(PROGRAM, self.folder, description)[0] / "frr/leaf-3"

    def running_config(self, config: Path) -> list[str]:
        router = netlab.Router(self.folder)
        self.addCleanup(router.close)
        for daemon in ("zebra", "staticd", "bgpd"):
            router.start_daemon(daemon)
            router.wait_for_daemon(daemon)
        router.load(config)
        return [line.strip() for line in router.vtysh("-c", "show running-config").splitlines()]

    def test_frr_takes_every_line_for_vrfs(self) -> None:
        leaf = self.leaf(RAILS + TENANTS + VRFS)
        for config in leaf.parent.glob("*/frr.conf"):
            netlab.run("vtysh", "-C", "-f", config)
        running = self.running_config(leaf / "frr.conf")
        for line in (leaf / "frr.conf").read_text().splitlines():
            if not re.match(r"!|frr defaults|hostname|service| *exit", line):
                self.assertIn(line.strip(), running)
        for line in ("vni 100010", "route-target import 65000:100030", "import vrf Vrf30"):
            self.assertIn(line, running)

    def test_a_tunnel_into_another_vrf_keeps_dscp_and_ecn(self) -> None:
        script = (self.leaf(RAILS + TENANTS + VRFS) / "switch.sh").read_text()
        (loopback,) = re.findall(r"^loopback=(.*)", script, re.M)
        # The lines that need no VRF, and a route such as FRR makes for another VRF's VNI.
        (device,) = re.findall(r"^create (vxlan-fabric .*)", script, re.M)
        (rules,) = re.findall(r"^nft -f - <<END\n.*?^END\n", script, re.M | re.S)
        leaf = netlab.Namespace()
        self.addCleanup(leaf.close)
        leaf.ip("link set lo up", f"address add {loopback}/32 dev lo")
        leaf.run("bash", "-ec", f"loopback={loopback}; ip link add {device}\n{rules}")
        leaf.ip(
            "link set vxlan-fabric up",
            f"route add 10.9.9.9 encap ip id 100030 dst {loopback} dev vxlan-fabric src {loopback}",
            "neighbour add 10.9.9.9 lladdr 02:00:00:00:00:09 dev vxlan-fabric",
        )
        with leaf.open(socket.SOCK_RAW, socket.IPPROTO_UDP) as tap, leaf.open(socket.SOCK_DGRAM) as sender:
            tap.settimeout(netlab.PATIENCE)
            sender.setsockopt(socket.SOL_IP, socket.IP_TOS, 106)
            sender.sendto(b"data", ("10.9.9.9", 4791))
            while not (packet := tap.recv(2000)).endswith(b"data"):
                pass
        self.assertEqual((int.from_bytes(packet[22:24], "big"), packet[1]), (4789, 106))

    def test_the_script_makes_vrfs_once_and_removes_those_that_went(self) -> None:
        tools = self.folder / "bin"
        tools.mkdir()
        for name, text in (("ip", NARROW_IP), ("bridge", "#!/bin/sh\n")):
            (tools / name).write_text(text)
            (tools / name).chmod(0o755)
        leaf = netlab.Namespace()
        self.addCleanup(leaf.close)
        leaf.ip(
            *(f"link add swp{n} type veth peer name swp{n + 4}" for n in range(1, 5)),
            "link add own type bridge",
        )

        def masters(description: str) -> dict[str, str]:
            leaf.run("env", f"PATH={tools}:{os.environ['PATH']}", self.leaf(description) / "switch.sh")
            links = json.loads(leaf.run("ip", "-json", "link"))
            return {link["ifname"]: link.get("master", "") for link in links}

        before = masters(RAILS)
        first = masters(RAILS + TENANTS + VRFS)
        self.assertEqual([first[f"swp{n}"] for n in range(1, 6)], ["Vrf10", "Vrf20", "Vrf30", "", ""])
        self.assertEqual((first["vlan20"], first["vxlan-fabric"]), ("Vrf20", "br-fabric"))
        self.assertEqual(masters(RAILS + TENANTS + VRFS), first)
        smaller = masters(RAILS + TENANTS.replace("h[3,6]", "h3") + VRFS)
        self.assertEqual((first.keys() - smaller.keys(), smaller["swp2"]), ({"Vrf20", "vlan20"}, ""))
        self.assertEqual(masters(RAILS), before)

    def test_a_base_config_is_kept(self) -> None:
        base = self.folder / "base.conf"
        base.write_text(
            "frr defaults traditional\r\nhostname old\r\nip route 192.0.2.0/24 blackhole\r\nend\r\n"
        )
        running = self.running_config(self.leaf(RAILS + f"config: {{base: {{frr: {base}}}}}") / "frr.conf")
        self.assertIn("ip route 192.0.2.0/24 blackhole", running)
        self.assertIn("neighbor FABRIC peer-group", running)

        base.write_text("log syslog\nrouter bgp 65001\n")
        with self.assertRaisesRegex(AssertionError, r"gave 2:\n.*base.conf:2: it runs BGP in another AS"):
            self.leaf(RAILS + f"config: {{base: {{frr: {base}}}}}")

    def test_a_missing_port_stops_the_script_before_any_change(self) -> None:
        bare = netlab.Namespace()
        self.addCleanup(bare.close)
        script = self.leaf(RAILS + TENANTS) / "switch.sh"
        with bare.entered():
            done = subprocess.run(script, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("switch.sh: there is no port swp1.", done.stderr)
        self.assertEqual(bare.run("nft", "list", "tables"), "")

    def test_what_frr_cannot_do_is_reported(self) -> None:
        _, result = configure(PROGRAM, self.folder, RAILS, "--set", "fabrics.net.load_balancing=spray")
        messages = " ".join(finding["message"] for finding in result["findings"])
        for setting in ("PFC", "ECN marking", "queues by DSCP", "the load balancing 'spray'"):
            self.assertIn(f"frr cannot express {setting}", messages)


if __name__ == "__main__":
    PROGRAM = str(Path(sys.argv.pop(1)).resolve())
    netlab.require_frr()
    unittest.main()
