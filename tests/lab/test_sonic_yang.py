"""Checks config_db.json against SONiC's YANG models, in the folder CLOSWRIGHT_SONIC_YANG."""

import copy
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree as ET
from functools import cache
from pathlib import Path

PROGRAM = sys.argv.pop(1)
MODELS = Path(os.environ.get("CLOSWRIGHT_SONIC_YANG", ""))
YIN = "{urn:ietf:params:xml:ns:yang:yin:1}"

MODULES = """acl bgp-global bgp-neighbor bgp-peergroup breakout_cfg buffer-pg buffer-pool
buffer-profile buffer-queue cable-length device_metadata dscp-tc-map feature flex_counter
interface loopback-interface macsec mgmt_interface mgmt_port pfc-priority-queue-map pfcwd
port port-qos-map queue route-map scheduler static-route tc-priority-group-map tc-queue-map
vlan vrf vxlan wred-profile""".split()

# SONiC's frrcfgd reads these, and its models lack them.
OUTSIDE = {"advertise-ipv4-unicast", "route-distinguisher", "import-rts", "export-rts"}

PLAIN = """
format: 1
servers: {h: {names: "h[0-7]", nic_speed: 100G}}
fabrics:
  net: {switch: {ports: 4, speed: 100G}, topology: {kind: fat-tree, tiers: 2}}
"""
TENANTS = """
services: {store: {id: 9, servers: h1}}
tenants:
  blue: {id: 3, servers: h7}
  red:
    id: 2
    servers: "h[0,2-5]"
    uses: [store]
    groups: {front: "h[0,2]", back: "h[3-5]"}
    allow: [{from: front, to: back, ports: [tcp/22, udp/0-8100, icmp, rdma]}]
"""
BREAKOUT = """
format: 1
servers: {h: {count: 3, nics: 2, nic_speed: 400G}}
fabrics:
  net: {switch: %s, pfc: {watchdog: true, priorities: [3, 4]}}
"""
SITES = """
format: 1
servers:
  east: {count: 2, nic_speed: 100G, site: east}
  west: {count: 2, nic_speed: 100G, site: west}
sites: {links: [{between: [east, west], distance: 1km, speed: 100G, count: 2}]}
fabrics: {net: {switch: {ports: 8, speed: 100G}}}
config: {base: {sonic: base.json}, fabrics: {net: {macsec: true}}}
"""
KEYS = {"primary_cak": "0" * 66, "primary_ckn": "1" * 32}


def yanglint(*arguments):
    command = ["yanglint", "-D", "-p", MODELS, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def below(node, kind):
    return node.findall(YIN + kind)


@cache
def tables():
    """Each table's module and container."""
    found = {}
    for name in MODULES:
        text = yanglint("-f", "yin", MODELS / f"sonic-{name}.yang").stdout
        for table in below(below(ET.fromstring(text), "container")[0], "container"):
            found[table.get("name")] = f"sonic-{name}", table
    return found


def leaves(parent, fields):
    """As XML, whose values need no types."""
    for name, value in fields.items():
        for item in value if isinstance(value, list) else [value]:
            ET.SubElement(parent, name).text = item


def keys_of(schema):
    return below(schema, "key")[0].get("value").split()


def add_entry(parent, table, key, entry):
    parts = key.split("|")
    lists = [s for s in below(table, "list") if len(keys_of(s)) == len(parts)]
    if not lists:
        leaves(ET.SubElement(parent, key), entry)
        return
    item = ET.SubElement(parent, lists[0].get("name"))
    leaves(item, dict(zip(keys_of(lists[0]), parts)))
    if not below(lists[0], "list"):
        leaves(item, entry)
        return
    pairs = below(lists[0], "list")[0]
    names = [leaf.get("name") for leaf in below(pairs, "leaf")]
    for pair in entry.items():
        leaves(ET.SubElement(item, pairs.get("name")), dict(zip(names, pair)))


def verdict(database):
    """What yanglint has against a config_db.json; empty if nothing."""
    roots = {}
    for name, entries in database.items():
        module, table = tables()[name]
        space = f"http://github.com/sonic-net/{module}"
        parent = ET.SubElement(roots.setdefault(module, ET.Element(module, xmlns=space)), name)
        for key, entry in entries.items():
            add_entry(parent, table, key, entry)
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as data:
        data.writelines(ET.tostring(root, "unicode") for root in roots.values())
        data.flush()
        # Conditions that look into a module that is not named here are skipped.
        models = [MODELS / f"sonic-{name}.yang" for name in MODULES]
        result = yanglint("-t", "config", *models, data.name)
    errors = [line for line in result.stderr.splitlines() if " err" in line]
    return f"{result.returncode}: {errors}" if result.returncode else ""


def configs(description):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "c.yaml").write_text(description)
        (folder / "i.csv").write_text("device,management\nleaf-1,192.0.2.7/24\n")
        (folder / "base.json").write_text(json.dumps({"MACSEC_PROFILE": {"closwright": KEYS}}))
        command = [PROGRAM, "config", "c.yaml", "--target", "sonic", "--out", "o"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
        assert run.returncode == 0, run.stdout + run.stderr
        files = sorted(folder.glob("o/sonic/*/config_db.json"))
        return [json.loads(path.read_text()) for path in files]


class Models(unittest.TestCase):
    def accepts(self, databases, *wanted):
        for database in databases:
            self.assertEqual(verdict(database), "")
        self.assertLessEqual(set(wanted), {name for d in databases for name in d})

    def test_plain(self):
        databases = configs(PLAIN + "config: {inventory: i.csv}")
        self.accepts(databases, "BGP_NEIGHBOR", "WRED_PROFILE", "MGMT_INTERFACE")

    def test_breakout_on_both_chips(self):
        for model in "sn5600", "tomahawk5":
            databases = configs(BREAKOUT % model)
            self.assertEqual(databases[0]["PORT"]["Ethernet4"]["subport"], "2")
            self.accepts(databases, "PFC_WD")

    def test_filters(self):
        self.accepts(configs(PLAIN + TENANTS), "ACL_RULE", "ACL_TABLE_TYPE")

    def test_vrfs_but_for_four_fields(self):
        choice = "config: {fabrics: {net: {isolation: vrf}}}"
        databases = configs(PLAIN + TENANTS + choice)
        self.assertIn("advertise-ipv4-unicast", verdict(databases[0]))
        for database in databases:
            for entry in database["BGP_GLOBALS_AF"].values():
                for field in OUTSIDE:
                    entry.pop(field, None)
        self.accepts(databases, "VRF", "VXLAN_TUNNEL_MAP")

    def test_macsec(self):
        databases = configs(SITES)
        self.accepts(databases, "FEATURE")
        secured = next(d for d in databases if "FEATURE" in d)
        del secured["MACSEC_PROFILE"]
        self.assertIn("closwright", verdict(secured))

    def test_faults_are_refused(self):
        good = configs(PLAIN)[0]
        for table, key, field, value in [
            ("PORT_QOS_MAP", "Ethernet0", "pfc_enable", "9"),
            ("BUFFER_PG", "Ethernet0|3", "profile", "missing"),
            ("WRED_PROFILE", "ECN_100000", "green_max_threshold", "1"),
            ("BGP_GLOBALS", "default", "no_such_field", "1"),
        ]:
            with self.subTest(field):
                database = copy.deepcopy(good)
                database[table][key][field] = value
                self.assertIn(field, verdict(database))


if __name__ == "__main__":
    if not (MODELS / "sonic-types.yang").is_file() or not shutil.which("yanglint"):
        print("Skipped: it needs yanglint, and the models in CLOSWRIGHT_SONIC_YANG.")
        sys.exit(77)
    unittest.main()
