"""Gives the servers' files to the real netplan and shellcheck, and runs nics.sh on stand-ins for a NIC."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import netlab

PROGRAM = ""

RAILS = """
servers:
  gpu: {names: "h[1-4]", gpus: 2, nics: 2, nic_speed: 100G}
fabrics:
  net: {switch: {ports: 4, speed: 100G}, topology: {kind: rail-optimized}}
config:
  fabrics: {net: {interfaces: [ens1, ens2], rdma_devices: [mlx5_1, mlx5_10]}}
jobs:
  sum: {collective: {op: all-reduce, size: 1MB}}
"""
TENANTS = "tenants={red: {servers: 'h[1-2]', priority: 4, floor: 0.6, cap: 40G}, blue: {servers: h3}}"
BONDS = """
servers:
  gpu: {names: "h[1-4]", gpus: 1, nics: 1, nic_speed: 200G}
fabrics:
  net: {switch: {ports: 4, speed: 100G}, topology: {kind: fat-tree, dual_tor: true}, bond: active-backup}
"""

# As in the driver of MLNX_OFED.
REACTION = """clamp_tgt_rate clamp_tgt_rate_after_time_inc rpg_time_reset rpg_byte_reset rpg_threshold
rpg_max_rate rpg_ai_rate rpg_hai_rate rpg_gd rpg_min_dec_fac rpg_min_rate rate_to_set_on_first_cnp dce_tcp_g
dce_tcp_rtt rate_reduce_monitor_period initial_alpha_value"""
NOTIFICATION = "min_time_between_cnps cnp_dscp cnp_802p_prio"

# It keeps each option's last value, and refuses what the real one does.
MLNX_QOS = r"""
state=$SYSFS/state/$2
[[ $* == *--trust* && $* == *--dscp2prio* ]] && exit 1
shift 2
while (($# > 0)); do
  case $1 in
    --dscp2prio) IFS=, read -r _ dscp priority <<<"$2"; echo "$priority" >"$state.dscp$dscp" ;;
    --dcbx | --trust | --cable_len | --pfc | --prio_tc | --tsa) echo "$2" >"$state.${1#--}" ;;
    --tcbw) ((${2//,/+} == 100)) || exit 1; echo "$2" >"$state.tcbw" ;;
    --ratelimit)
      [[ -e $SYSFS/no-limits ]] && echo "Rate limit is not supported on your system!" && exit 0
      echo "$2" >"$state.ratelimit"; echo "tc: 0 ratelimit: ${2%%,*}.0 Gbps, tsa: ets" ;;
    *) exit 2 ;;
  esac
  shift 2
done
"""
ETHTOOL = r"""
[[ $1 == --pause && -e $SYSFS/state/$2.pause ]] && exit 78
echo "${*:3}" >"$SYSFS/state/$2.${1#--}"
"""
BY_DEVICE = r'echo "${*:3}" >"$SYSFS/state/$2.${0##*/}"'


class Server:
    """A tree like /sys for two NICs, and a PATH with stand-ins for NVIDIA's tools."""

    def __init__(self, folder: Path) -> None:
        self.root = Path(tempfile.mkdtemp(dir=folder))
        self.sys, self.bin = self.root / "sys", self.root / "bin"
        files = []
        for bus, (nic, rdma) in enumerate((("ens1", "mlx5_1"), ("ens2", "mlx5_10"))):
            for side, names in (("rp", REACTION), ("np", NOTIFICATION)):
                for name in (*names.split(), *(f"enable/{priority}" for priority in range(8))):
                    files.append(f"class/net/{nic}/ecn/roce_{side}/{name}")
            files += [f"class/infiniband/{rdma}/{name}" for name in ("tc/1/traffic_class", "node_desc")]
            files.append(f"devices/0000:0{bus}:00.0/vendor")
        for name in files:
            (self.sys / name).parent.mkdir(parents=True, exist_ok=True)
            (self.sys / name).touch()
        for bus, nic in enumerate(("ens1", "ens2")):
            (self.sys / f"class/net/{nic}/device").symlink_to(self.sys / f"devices/0000:0{bus}:00.0")
        (self.sys / "state").mkdir()
        self.bin.mkdir()
        for name in ("bash", "basename", "readlink"):
            (self.bin / name).symlink_to(str(shutil.which(name)))
        tools = dict.fromkeys(("cma_roce_mode", "cma_roce_tos", "mlxreg"), BY_DEVICE)
        for name, body in {**tools, "mlnx_qos": MLNX_QOS, "ethtool": ETHTOOL}.items():
            (self.bin / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
            (self.bin / name).chmod(0o755)

    def run(self, host: Path) -> tuple[int, str]:
        environment = {"PATH": str(self.bin), "SYSFS": str(self.sys)}
        done = subprocess.run(host / "nics.sh", env=environment, capture_output=True, text=True, timeout=60)
        return done.returncode, done.stderr

    def state(self) -> dict[str, str]:
        """What has been set, by names such as `ens1.pfc` and `ens1/ecn/roce_np/cnp_dscp`."""
        state = {}
        for folder in ("state", "class/net", "class/infiniband"):
            for path in (self.sys / folder).rglob("*"):
                if path.is_file() and (text := path.read_text().strip()):
                    state[str(path.relative_to(self.sys / folder))] = text
        return state


def variables(host: Path) -> dict[str, str]:
    lines = (host / "nccl.conf").read_text().splitlines()
    return dict(line.removeprefix("NCCL_").split("=", 1) for line in lines if not line.startswith("#"))


class Hosts(unittest.TestCase):
    findings: Any

    def setUp(self) -> None:
        self.folder = self.enterContext(netlab.scratch())
        self.server = Server(self.folder)

    def h1(self, *settings: str, description: str = RAILS, target: str = "host") -> Path:
        flags = [word for setting in settings for word in ("--set", setting)]
        out, result = netlab.configure(PROGRAM, self.folder, description, "--target", target, *flags)
        self.findings = result["findings"]
        return out / target / "h1"

    def applied(self, host: Path) -> dict[str, str]:
        self.assertEqual(self.server.run(host), (0, ""))
        return self.server.state()

    def assert_has(self, state: dict[str, str], prefix: str, **wanted: object) -> None:
        self.assertEqual(
            {key: state.get(prefix + key) for key in wanted}, {k: str(v) for k, v in wanted.items()}
        )

    def limits(self) -> list[str]:
        messages = [finding["message"] for finding in self.findings]
        return [
            text.removeprefix("host cannot express ") for text in messages if text.startswith("host cannot")
        ]

    def test_nccl_and_the_nic_agree_and_a_second_run_changes_nothing(self) -> None:
        host = self.h1()
        self.assertEqual(self.limits(), [])
        state = self.applied(host)
        self.assertEqual(self.applied(host), state)
        for nic, rdma in (("ens1", "mlx5_1"), ("ens2", "mlx5_10")):
            self.assert_has(state, f"{nic}.", trust="dscp", pfc="0,0,0,1,0,0,0,0", cable_len=10)
            self.assert_has(
                state, f"{nic}.", tsa="ets,ets,ets,ets,ets,ets,strict,ets", ratelimit="0,0,0,0,0,0,0,0"
            )
            self.assertEqual(state[f"{nic}.set-tunable"], "pfc-prevention-tout 100")
            mapped = {dscp: priority for dscp in range(64) if (priority := state[f"{nic}.dscp{dscp}"]) != "0"}
            self.assertEqual(mapped, {26: "3", 48: "6"})
            self.assert_has(
                state, f"{nic}/ecn/roce_np/", cnp_dscp=48, cnp_802p_prio=6, min_time_between_cnps=4
            )
            self.assert_has(state, f"{rdma}.", cma_roce_mode="-p 1 -m 2", cma_roce_tos="-p 1 -t 106")
            self.assertEqual(state[f"{rdma}/tc/1/traffic_class"], "106")
        self.assertFalse([name for name in state if "mlxreg" in name])
        # The simulated defaults come out as the ConnectX's own.
        rp = "ens1/ecn/roce_rp/"
        self.assert_has(state, rp, dce_tcp_g=1019, dce_tcp_rtt=1, initial_alpha_value=1023, rpg_threshold=1)
        self.assert_has(state, rp, rpg_time_reset=300, rpg_byte_reset=32767, rpg_ai_rate=5, rpg_hai_rate=50)
        self.assert_has(state, rp, rate_reduce_monitor_period=4, clamp_tgt_rate=0, **{"enable/3": 1})
        self.assertEqual(
            variables(host),
            {
                "IB_HCA": "=mlx5_1,mlx5_10",
                "IB_ROCE_VERSION_NUM": "2",
                "IB_ADDR_FAMILY": "AF_INET",
                "IB_ADDR_RANGE": "10.0.0.0/10",
                "IB_TC": "106",
                "IB_QPS_PER_CONNECTION": "1",
            },
        )

    def test_simulated_values_are_converted(self) -> None:
        host = self.h1(
            "fabrics.net.congestion_control={kind: dcqcn, g: 1/256, initial_alpha: 0.5, byte_counter: 1MiB,"
            " increase_interval: 0.055ms, additive_increase: 0.04G, min_rate: 1G, clamp_target: true}",
            "fabrics.net.acks={timeout: 1ms, retries: 5}",
            "fabrics.net.load_balancing=adaptive",
            "fabrics.net.recovery=selective",
            "fabrics.net.links.length=70.2m",
            "config.fabrics.net.dscp={3: 24}",
            "jobs.sum.collective.queue_pairs=4",
        )
        state, rp = self.applied(host), "ens2/ecn/roce_rp/"
        self.assert_has(state, rp, dce_tcp_g=1020, initial_alpha_value=512, rpg_time_reset=55, rpg_ai_rate=40)
        self.assert_has(state, rp, rpg_byte_reset=16384, rpg_min_rate=1000, clamp_tgt_rate=1)
        self.assert_has(state, "ens2.", dscp24=3, dscp26=0, cable_len=71)
        self.assertIn(
            "selective_repeat_forced_en=1,adaptive_routing_forced_en=1", state["0000:01:00.0.mlxreg"]
        )
        # 4.096 us times 256 is 1.05 ms.
        self.assert_has(variables(host), "IB_", TC=98, TIMEOUT=8, RETRY_CNT=5, ADAPTIVE_ROUTING=1)
        self.assert_has(variables(host), "IB_", QPS_PER_CONNECTION=4, SPLIT_DATA_ON_QPS=1)

    def test_a_tenant_gets_its_class_floor_and_cap(self) -> None:
        host = self.h1(TENANTS)
        state = self.applied(host)
        self.assert_has(state, "ens1.", pfc="0,0,0,1,1,0,0,0", ratelimit="40,40,40,40,40,40,0,40", dscp34=4)
        self.assertGreaterEqual(int(state["ens1.tcbw"].split(",")[4]), 60)
        self.assertEqual((state["mlx5_1/tc/1/traffic_class"], variables(host)["IB_TC"]), ("138", "138"))
        # Another's server loses the cap, and its jobs may choose their class.
        state = self.applied(host.parent / "h3")
        self.assertEqual(
            (state["ens1.ratelimit"], state["mlx5_1/tc/1/traffic_class"]), ("0,0,0,0,0,0,0,0", "-1")
        )
        (self.server.sys / "no-limits").touch()
        self.assertEqual(self.server.run(host), (1, "nics.sh: ens1 does not take a cap of 40 Gb/s.\n"))

    def test_a_missing_tool_or_nic_stops_the_script_before_any_change(self) -> None:
        host = self.h1()
        shutil.rmtree(self.server.sys / "class/net/ens2")
        status, message = self.server.run(host)
        self.assertEqual((status, message.split(" in ")[0]), (1, "nics.sh: there is no ens2"))
        (self.server.bin / "mlnx_qos").unlink()
        self.assertEqual(self.server.run(host), (1, "nics.sh: mlnx_qos is missing. Install mlnx-tools.\n"))
        self.assertEqual(self.server.state(), {})

    def test_what_a_connectx_cannot_do_is_reported(self) -> None:
        self.h1("fabrics.net.congestion_control=hpcc")
        self.assertRegex(self.limits()[0], "^a congestion control other than DCQCN")
        state = self.applied(self.h1("fabrics.net.congestion_control={kind: dcqcn, variant: paper}"))
        self.assertIn("DCQCN's byte_counter of 156250 units of 64 bytes.", self.limits())
        self.assert_has(state, "ens1/ecn/roce_rp/", rpg_byte_reset=32767, rate_reduce_monitor_period=1)
        state = self.applied(self.h1("fabrics.net.congestion_control=none"))
        self.assertEqual((self.limits(), state["ens1/ecn/roce_rp/enable/3"]), ([], "0"))

    def test_assumed_names_are_one_warning(self) -> None:
        for description, wanted in ((RAILS, []), (BONDS, ["warning"])):
            self.h1(description=description)
            self.assertEqual([f["severity"] for f in self.findings if f["code"] == "assumed-names"], wanted)

    def test_infiniband_needs_no_addresses(self) -> None:
        host = self.h1("fabrics.net.transport=infiniband", "fabrics.net.topology.kind=rail-only", TENANTS)
        self.assertFalse((host / "netplan.yaml").exists())
        self.assertEqual(
            self.applied(host), {"mlx5_1/node_desc": "h1 mlx5_1", "mlx5_10/node_desc": "h1 mlx5_10"}
        )
        self.assert_has(variables(host), "", IB_SL=4, IB_PKEY=0, CROSS_NIC=0)
        self.assertIn("a tenant's cap on infiniband.", self.limits())

    def test_tcp_uses_sockets(self) -> None:
        host = self.h1("fabrics.net.transport=tcp", "fabrics.net.congestion_control=dctcp")
        self.assertEqual(variables(host), {"IB_DISABLE": "1", "SOCKET_IFNAME": "=ens1,ens2"})
        self.assertIn("tcp_congestion_control = dctcp\n", (host / "sysctl.conf").read_text())
        self.assertIn('oifname "ens2" ip dscp 0 ip dscp set 26\n', (host / "nics.sh").read_text())

    def test_netplan_keeps_separate_rails_apart(self) -> None:
        host = self.h1("fabrics.net.topology.kind=rail-only")
        files = netlab.networkd_files(host / "netplan.yaml", self.folder)
        for nic, rail in (("ens1", "10.0.0.0/11"), ("ens2", "10.32.0.0/11")):
            self.assertEqual(
                {keys["Destination"] for name, keys in files[f"{nic}.network"] if name == "Route"}, {rail}
            )

    def test_netplan_takes_bonds_and_finds_nics_by_mac(self) -> None:
        inventory = self.folder / "inventory.csv"
        inventory.write_text("device,port,mac,interface\nh1,1p1,0C:42:A1:00:00:01,no\nh1,1p2,,eth.2\n")
        host = self.h1(f"config.inventory={inventory}", description=BONDS)
        files = {
            name: dict(parts)
            for name, parts in netlab.networkd_files(host / "netplan.yaml", self.folder).items()
        }
        self.assert_has(files["bond0r0.netdev"]["Bond"], "", Mode="active-backup", MIIMonitorSec="51ms")
        self.assertEqual(files["no.link"]["Match"], {"PermanentMACAddress": "0c:42:a1:00:00:01"})
        self.assert_has(files["no.network"]["Network"], "", Bond="bond0r0", PrimarySlave="true")
        self.assertEqual(files["eth.2.network"]["Network"]["Bond"], "bond0r0")
        self.assertEqual(files["bond0r0.network"]["RoutingPolicyRule"]["From"], "10.0.0.1/32")
        self.assertEqual(variables(host)["IB_HCA"], "=mlx5_bond_0")

    def test_shellcheck_passes_every_kind_of_script(self) -> None:
        vrfs = (
            "config.fabrics.net.isolation=vrf",
            TENANTS,
            "services.store.servers=h4",
            "tenants.red.uses=[store]",
        )
        hosts = [self.h1(TENANTS, "fabrics.net.recovery=selective"), self.h1(description=BONDS)]
        hosts += [self.h1(f"fabrics.net.transport={name}") for name in ("infiniband", "tcp")]
        leaves = [self.h1(*vrfs, target="frr"), self.h1(description=BONDS, target="frr")]
        scripts = [host / "nics.sh" for host in hosts] + [leaf.parent / "leaf-1/switch.sh" for leaf in leaves]
        self.assertEqual(netlab.run("shellcheck", *scripts), "")


if __name__ == "__main__":
    PROGRAM = str(Path(sys.argv.pop(1)).resolve())
    netlab.require("netplan", "shellcheck")
    unittest.main()
