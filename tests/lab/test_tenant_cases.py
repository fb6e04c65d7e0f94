"""Tenants with equal addresses, open fabrics and shared NVLink domains, and what a change must tell."""

import csv
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = ""
DIALECTS = ("sonic", "cumulus", "frr", "eos", "huawei", "h3c")

# Four leaves with two servers each, and two spines.
PLAIN = """
servers: {gpu: {names: "h[1-8]", gpus: 1, nic_speed: 100G}}
fabrics:
  net: {switch: {ports: 4, speed: 100G}}
"""
TWO = 'tenants: {red: {servers: "h[1-2]", id: 10}, blue: {servers: "h[3-4]", id: 11}}\n'
# Each subnet has room for just two servers, so the addresses are equal, and that on the same two leaves.
TWINS = """
config: {fabrics: {net: {isolation: vrf}}}
services: {store: {servers: h8, id: 2}}
tenants:
  red: {servers: "h[1,3]", id: 10, subnet: 192.168.0.0/30, uses: [store]}
  blue: {servers: "h[2,4]", id: 11, subnet: 192.168.0.0/30}
"""
RACKS = """
servers: {gpu: {names: "h[1-8]", gpus: 2, nic_speed: 100G, nvlink: {speed: 900GB/s, servers: 4}}}
fabrics: {net: {}}
"""
OPEN = "config: {fabrics: {net: {isolation: none}}}\n"
INFINIBAND = PLAIN.replace("net: {", "net: {transport: infiniband, ")


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, text: str, name: str = "site.yaml") -> None:
        (self.folder / name).write_text(text)

    def text(self, command: str, status: int = 0) -> str:
        words = [PROGRAM, *command.split()]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return " ".join((done.stdout + done.stderr).split())

    def json(self, command: str, status: int = 0) -> dict:
        return json.loads(self.text(command + " --json", status))

    def found(self, result: dict, code: str) -> list[dict]:
        return [finding for finding in result["findings"] if finding["code"] == code]


class EqualAddresses(Case):
    def setUp(self) -> None:
        super().setUp()
        self.save(PLAIN + TWINS)

    def test_they_are_apart_in_every_dialect(self) -> None:
        self.text("config site.yaml --out out --target addresses")
        rows = csv.DictReader((self.folder / "out/addresses/addresses.csv").read_text().splitlines())
        nics = {row["device"]: row["value"] for row in rows if row["kind"] == "nic"}
        self.assertEqual({nics["h1"], nics["h3"]}, {nics["h2"], nics["h4"]})
        for dialect in DIALECTS:
            with self.subTest(dialect):
                result = self.json(f"tenant verify site.yaml --target {dialect}")
                # h1-h3, h2-h4, and both of red with the store.
                self.assertEqual(result["pairs"], {"reachable": 4, "blocked": 24})
                self.assertEqual(result["matrix"]["names"], ["red", "blue", "store", "(free)"])
                self.assertEqual(result["matrix"]["rows"], ["o.o.", ".o..", "o...", "...."])

    def test_two_ports_in_each_others_vrf_are_found(self) -> None:
        self.text("config site.yaml --out out --target huawei")
        file = self.folder / "out/huawei/leaf-1.cfg"
        text, bind = file.read_text(), "ip binding vpn-instance Vrf"
        self.assertIn(bind + "10", text)
        swapped = text.replace(bind + "10", "@").replace(bind + "11", bind + "10").replace("@", bind + "11")
        file.write_text(swapped)
        result = self.json("tenant verify site.yaml out/huawei", 1)
        self.assertFalse(result["proved"])
        # h2 now reaches red's store. The peers of h1 and h2 fall into the other VRF's null route.
        self.assertEqual([(leak["senders"], leak["receivers"]) for leak in result["leaks"]], [("h2", "h8")])
        self.assertEqual(result["missing_pairs"], 3)

    def test_one_service_cannot_serve_both(self) -> None:
        self.assertIn("must reach both", self.text("config site.yaml --set tenants.blue.uses=[store]", 2))

    def test_a_subnet_keeps_off_the_management_network_of_servers_that_reach_it(self) -> None:
        for server, status in (("h1", 2), ("h8", 2), ("h5", 0)):
            with self.subTest(server):
                self.save(f"device,management\n{server},192.168.0.101/24\n", "devices.csv")
                said = self.text("config site.yaml --target host --set config.inventory=devices.csv", status)
                self.assertEqual("overlaps the subnet of red" in said, status == 2)


class OpenFabrics(Case):
    def test_nothing_is_called_blocked(self) -> None:
        self.save(PLAIN + TWO + OPEN)
        result = self.json("tenant verify site.yaml", 1)
        self.assertEqual((result["proved"], result["fabrics"]["net"]["verdict"]), (False, "left-open"))
        self.assertEqual((result["pairs"]["blocked"], result["matrix"]["rows"]), (0, []))
        self.assertNotIn("blocked", self.text("tenant verify site.yaml", 1))

    def test_the_answer_names_the_open_one_beside_the_proved_one(self) -> None:
        self.save(PLAIN + "  front: {nics: 1, nic_speed: 25G}\n" + TWO + OPEN.replace("net", "front"))
        self.assertEqual(self.json("tenant verify site.yaml")["pairs"], {"reachable": 2, "blocked": 26})
        answer = "Tenants are apart on net. All servers reach each other on front."
        self.assertTrue(self.text("tenant verify site.yaml").startswith(answer))

    def test_configs_and_changes_warn(self) -> None:
        for more, count in (("", 0), (OPEN, 1)):
            self.save(PLAIN + TWO + more)
            for command in ("config site.yaml --target sonic", "tenant add site.yaml green --gpus 1"):
                self.assertEqual(len(self.found(self.json(command), "fabric-left-open")), count, command)


class NvlinkDomains(Case):
    def test_each_command_tells_once_that_one_is_shared(self) -> None:
        self.save(RACKS + 'tenants: {red: {servers: "h[1-2]"}}')
        self.assertNotIn("NVLink", self.text("tenant verify site.yaml"))
        for command in ("tenant add site.yaml blue --servers h4", "config site.yaml --target sonic"):
            self.assertEqual(len(self.found(self.json(command), "tenant-nvlink")), 1, command)
        result = self.json("tenant verify site.yaml")
        self.assertEqual(self.found(result, "nvlink-shared")[0]["where"], ["h1", "h2", "h4"])
        answer = "Tenants are apart on net. Some tenants share an NVLink domain"
        self.assertTrue(self.text("tenant verify site.yaml").startswith(answer))

    def test_a_tenant_grows_into_the_rest_of_its_own(self) -> None:
        self.save(RACKS + "tenants: {red: {servers: h6}}")
        grow = "tenant grow site.yaml red --dry-run --gpus "
        self.assertEqual(self.json(grow + "2")["servers"], "h[5,7-8]")
        self.assertEqual(self.json(grow + "7")["servers"], "h[1-5,7-8]")
        self.assertIn("14 free", self.text(grow + "15", 2))
        self.text("tenant add site.yaml blue --servers h8")
        self.assertEqual(self.json(grow + "2")["servers"], "h[1-4]")


class Changes(Case):
    def test_a_cap_that_infiniband_cannot_keep_is_told(self) -> None:
        self.save(INFINIBAND + TWO)
        add = "tenant add site.yaml green --gpus 1 --dry-run"
        self.assertEqual(self.found(self.json(add), "not-expressible"), [])
        self.assertIn("cap", self.found(self.json(add + " --cap 10G"), "not-expressible")[0]["message"])

    def test_a_table_that_overflows_is_told(self) -> None:
        # Free servers need one rule, and a tenant one more at least.
        self.save(
            PLAIN + "services: {store: {servers: h8}}\nconfig: {fabrics: {net: {tables: {acl_rules: 3}}}}\n"
        )
        result = self.json("tenant add site.yaml red --servers h1,h3,h5,h7 --uses store")
        self.assertIn("error", [finding["severity"] for finding in self.found(result, "table-size")])

    def test_the_first_partitions_break_the_tenants_own_connections_too(self) -> None:
        self.save(INFINIBAND)
        step = self.json("tenant add site.yaml red --servers h1,h2")["change"]["steps"][0]
        self.assertEqual((step["files"], step["devices"]), ([], [f"h{n}" for n in range(1, 9)]))

    def test_what_is_not_proved_is_named_in_the_terminal(self) -> None:
        self.save(PLAIN + TWO)
        self.text("config site.yaml --out out --target huawei")
        (self.folder / "out/huawei/leaf-3.cfg").unlink()
        self.assertIn("not proved: leaf-3.", self.text("tenant verify site.yaml out/huawei", 1))

    def test_one_base_config_gives_no_address_to_many_in_silence(self) -> None:
        for target, text in (
            ("sonic", '{"MGMT_INTERFACE": {"eth0|192.168.0.9/24": {}}}'),
            ("cumulus", "nv set interface eth0 ip address 192.168.0.9/24\n"),
            ("eos", "interface Management1\n   ip address 192.168.0.9/24\n"),
            ("huawei", "interface MEth0/0/0\n ip address 192.168.0.9 255.255.255.0\n"),
            ("h3c", "interface M-GigabitEthernet0/0/0\n ip address 192.168.0.9 255.255.255.0\n"),
        ):
            with self.subTest(target):
                self.save(text, "base")
                self.save(PLAIN + f"config: {{base: {{{target}: base}}}}")
                (finding,) = self.found(self.json(f"config site.yaml --target {target}"), "base-shared")
                self.assertEqual(len(finding["where"]), 6)
        names = [f"leaf-{n}" for n in range(1, 5)] + ["spine-1", "spine-2"]
        rows = "".join(f"{name},192.168.0.{n + 20}/24\n" for n, name in enumerate(names))
        self.save("device,management\n" + rows, "devices.csv")
        result = self.json("config site.yaml --target h3c --set config.inventory=devices.csv")
        self.assertEqual(self.found(result, "base-shared"), [])


if __name__ == "__main__":
    PROGRAM = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
