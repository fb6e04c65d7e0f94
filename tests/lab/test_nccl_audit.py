"""The audit of nccl-tests and perftest, on logs made from simulations with faults."""

import csv
import itertools
import json
import math
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAM = sys.argv.pop(1)
PLAN = """format: 1
servers:
  gpu: {model: dgx-h100, names: "h[1-8]"}
fabrics:
  net:
    transport: roce
    switch: {ports: 16, speed: 400G}
    topology: {kind: rail-optimized}
    load_balancing: adaptive
"""
SINGLE = 'servers.gpu={names: "h[1-32]", gpus: 1, nics: 1, nic_speed: 400G}'
TREE = "fabrics.net.topology={kind: fat-tree}"
ECMP = "fabrics.net.load_balancing=ecmp"
HEADER = "# size count type redop root" + " time algbw busbw #wrong" * 2
PERFTEST = """ RDMA_Write BW Test
 Dual-port : OFF Device : mlx5_{rail}
 local address: LID 0x{a}{rail} QPN 0x1
 remote address: LID 0x{b}{rail} QPN 0x1
 #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]
 65536 5000 0.00 {gbps} 0.7
"""


def slow_nic(gpu: int) -> str:
    return f"faults=[{{kind: link-degrade, gpu: {gpu}, speed: 200G}}]"


def codes(result: Any) -> list[str]:
    return sorted(f["code"] for f in result["findings"] if f["severity"] != "note")


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.root / "plan.yaml").write_text(PLAN)

    def run_json(self, words: list[str], *settings: str) -> Any:
        sets = [word for setting in settings for word in ("--set", setting)]
        done = subprocess.run(
            [PROGRAM, *words, *sets, "--json"],
            cwd=self.root,
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return json.loads(done.stdout)

    def write(self, name: str, text: str) -> None:
        path = self.root / "seen" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def log(
        self,
        hosts: list[int],
        *settings: str,
        op: str = "all-gather",
        gpus: int = 8,
        info: str = "",
        scale: float = 1,
    ) -> str:
        ranks = [(host - 1) * gpus + gpu for host in hosts for gpu in range(gpus)]
        work = f"{{op: {op}, size: 8GiB, sweep: 1GiB}}"
        job = f"jobs.t={{collective: {work}, ranks: {ranks}}}"
        command = ["simulate", "plan.yaml", "--engine", "flow"]
        rows = self.run_json(command, job, *settings)["jobs"]["t"]["sweep"]
        name = op.replace("all-to-all", "alltoall").replace("-", "_")
        lines = [f"# Collective test starting: {name}_perf"]
        for rank, gpu in enumerate(ranks):
            place = f"h{gpu // gpus + 1} device {gpu % gpus}"
            lines.append(f"#  Rank {rank} Group 0 Pid 7 on {place} [0x01] H100")
        lines += [info, HEADER]
        for row in rows:
            speeds = (row[f"{kind}bw_gbyte_s"] * scale for kind in ("alg", "bus"))
            half = " {:.1f} {:.2f} {:.2f} 0".format(row["time_us"] / scale, *speeds)
            lines.append(f"{row['size_bytes']} 1024 float none -1{half}{half}")
        return "\n".join([*lines, "# Out of bounds values : 0 OK\n"])

    def audit(self, *settings: str) -> Any:
        return self.run_json(["audit", "plan.yaml", "seen"], *settings)

    def one(self, log: str, *settings: str) -> Any:
        self.write("run.log", log)
        return self.audit(*settings)["nccl"]["runs"][0]


class Gaps(Case):
    def fitting(self, run: Any) -> set[str]:
        return {one["cause"] for one in run["hypotheses"] if one["fits"]}

    def test_a_healthy_run_lies_on_the_curve(self) -> None:
        run = self.one(self.log([2, 5, 7]))
        self.assertEqual((run["verdict"], run["cause"]), ("as-expected", None))
        for row in run["rows"]:
            ratio = row["busbw_gbyte_s"] / row["expected_busbw_gbyte_s"]
            self.assertAlmostEqual(ratio, 1, delta=0.001)
        self.assertEqual(codes(self.audit()), [])

    def test_the_logs_variables_are_simulated(self) -> None:
        log = self.log([1], "jobs.t.collective.nvls=false", op="all-reduce")
        self.assertEqual(self.one(log)["cause"], "no-nvls")
        told = self.one("export NCCL_NVLS_ENABLE=0\n" + log)
        self.assertEqual(told["verdict"], "as-expected")

    def test_missing_rails_are_found_by_simulation(self) -> None:
        run = self.one(self.log([1, 2, 3], "jobs.t.collective.channels=3"))
        self.assertEqual((run["verdict"], run["cause"]), ("slow", "rail-missing"))

    def test_faults_that_look_alike_stay_unknown_until_a_file_tells(self) -> None:
        log = self.log([1, 2, 3], slow_nic(11))
        run = self.one(log)
        self.assertEqual(run["cause"], "unknown")
        self.assertEqual(self.fitting(run), {"slow-link", "rail-missing"})
        ports = (
            f"CA 'mlx5_{i}'\n CA type: MT4129\n Port 1:\n State: Active\n"
            f" Rate: {200 if i == 3 else 400}\n"
            for i in range(8)
        )
        self.write("h2/ibstat.txt", "".join(ports))
        run = self.one(log)
        self.assertEqual((run["cause"], run["clues"][0]["host"]), ("slow-link", "h2"))

    def test_a_gap_that_nothing_fits_is_unknown(self) -> None:
        run = self.one(self.log([1, 2], scale=0.02))
        self.assertEqual((run["cause"], self.fitting(run)), ("unknown", set()))

    def test_info_lines_name_the_cause_with_or_without_a_plan(self) -> None:
        found = "NET/IB : Using [0]mlx5_0:1/IB"
        for cause, message in {
            "sockets": "Using network Socket",
            "no-gpudirect": "Channel 00/0 : 0[0] -> 8[0] [receive] via NET/IB/0",
            "rail-missing": found,
        }.items():
            info = f"h1:7:8 [0] NCCL INFO {found} [1]mlx5_1:1/IB\n" * (message == found)
            info += f"h2:7:8 [0] NCCL INFO {message}"
            run = self.one(self.log([1, 2], info=info, scale=0.3))
            self.assertEqual(run["cause"], cause)
            alone = self.run_json(["audit", "seen"])
            self.assertEqual(codes(alone), [f"nccl-{cause}"])
            self.assertEqual(alone["findings"][0]["where"], ["h2"])
            self.assertEqual(alone["nccl"]["runs"][0]["verdict"], "not-checked")

    def test_collisions_are_told_from_oversubscription(self) -> None:
        across = [host + 8 * leaf for host in range(1, 9) for leaf in range(4)]
        thin = "fabrics.net.topology={kind: fat-tree, oversubscription: 3}"
        for cause, design in {"collisions": ECMP, "oversubscription": thin}.items():
            log = self.log(across, SINGLE, TREE, design, gpus=1)
            unplanned = self.one(log, SINGLE, TREE)
            self.assertEqual(unplanned["verdict"], "slow")
            self.assertIn(cause, self.fitting(unplanned))
            planned = self.one(log, SINGLE, TREE, design)
            self.assertEqual(planned["cause"], cause)

    def test_wrong_values_and_failures_are_errors(self) -> None:
        log = self.log([1, 2])
        self.write("run.log", log.replace("values : 0 OK", "values : 2 FAILED"))
        self.assertEqual(codes(self.audit()), ["nccl-wrong-values"])
        self.write("run.log", log[: log.index(HEADER)] + "h2: Test NCCL failure\n")
        self.assertEqual(codes(self.audit()), ["nccl-failed"])

    def test_a_stranger_among_the_hosts_is_not_checked(self) -> None:
        run = self.one(self.log([1, 2]).replace("on h2", "on other"))
        self.assertEqual(run["verdict"], "not-checked")
        self.assertIn("other", run["why"])


class SlowNodes(Case):
    def pairs(self, pairs: list[tuple[int, int]], fault: str) -> Any:
        for a, b in pairs:
            self.write(f"{a}-{b}.log", self.log([a, b], fault))
        return self.run_json(["audit", "seen"])

    def test_one_round_suspects_and_the_second_convicts(self) -> None:
        first = self.pairs([(1, 2), (3, 4), (5, 6)], slow_nic(17))
        self.assertEqual(codes(first), ["slow-pair"])
        self.assertEqual(first["findings"][0]["where"], ["h3", "h4"])
        second = self.pairs([(2, 3), (4, 5), (6, 1)], slow_nic(17))
        self.assertEqual(codes(second), ["slow-node"])
        self.assertEqual([n["host"] for n in second["nccl"]["slow_nodes"]], ["h3"])

    def test_a_node_between_two_slow_ones_is_not_blamed(self) -> None:
        both = slow_nic(8)[:-1] + ", " + slow_nic(24).removeprefix("faults=[")
        ring = [(host, host % 8 + 1) for host in range(1, 9)]
        result = self.pairs(ring, both)
        self.assertEqual([n["host"] for n in result["nccl"]["slow_nodes"]], ["h2", "h4"])

    def test_of_many_pairs_the_slowest_are_simulated(self) -> None:
        self.write("all.log", self.log([1, 2]) * 70 + self.log([3, 4], scale=0.5))
        verdicts = [run["verdict"] for run in self.audit()["nccl"]["runs"]]
        self.assertEqual((verdicts[-1], verdicts.count("not-checked")), ("slow", 7))

    def test_perftest_finds_an_adapter_by_lid_and_a_path(self) -> None:
        for a, b in itertools.permutations(range(1, 6), 2):
            for rail in (0, 1):
                slow = (rail == 1 and 3 in (a, b)) or (rail, a, b) == (0, 1, 5)
                text = PERFTEST.format(a=a, b=b, rail=rail, gbps=195 if slow else 390)
                self.write(f"h{a}/to-{b}-{rail}.txt", text)
        result = self.audit()
        places = {f["code"]: f["where"] for f in result["findings"]}
        self.assertEqual(places["slow-node"], ["h3 mlx5_1"])
        self.assertEqual(places["slow-pair"], ["h1 mlx5_0", "h5 mlx5_0"])
        self.assertEqual(result["nccl"]["slow_nodes"][0]["percent_of_usual"], 50)


class Schedules(Case):
    def schedule(self, *settings: str) -> tuple[Any, list[dict[str, str]]]:
        self.write("nccl.conf", "NCCL_DEBUG=INFO\n")
        words = ["audit", "plan.yaml", "seen", "--out", "out"]
        result = self.run_json(words, *settings)["pair_tests"]["net"]
        with open(self.root / "out/pair-tests.csv") as file:
            rows = list(csv.DictReader(file))
        ends = [(row["round"], row[f"{end}_server"], row[f"{end}_port"]) for row in rows for end in "ab"]
        self.assertEqual(len(ends), len(set(ends)))
        self.assertFalse([row for row in rows if row["a_server"] == row["b_server"]])
        return result, [row for row in rows if row["purpose"] == "cover"]

    def test_simulated_flows_cross_every_link_both_ways(self) -> None:
        fixed = "fabrics.net.load_balancing=destination"
        torus = "fabrics.net.topology={kind: torus, dimensions: [4, 4], "
        odd = SINGLE.replace("32", "31")
        for least, design in (
            (1, [SINGLE, TREE]),
            (2, [odd, TREE]),
            (1, [SINGLE, torus + "endpoints_per_router: 2}"]),
        ):
            result, rows = self.schedule(*design, fixed)
            self.assertEqual(result["least_rounds"], least)
            self.assertTrue(TREE not in design or result["rounds"] == least)
            flows = [
                {"src": int(row[a][1:]) - 1, "dst": int(row[b][1:]) - 1, "size": 4096}
                for row in rows
                for a, b in itertools.permutations(("a_server", "b_server"))
            ]
            words = ["simulate", "plan.yaml", "--engine", "flow", "--out", "run"]
            self.run_json(words, *design, fixed, f"jobs.t.flows={json.dumps(flows)}")
            with open(self.root / "run/links.csv") as file:
                used = [row for row in csv.DictReader(file) if int(row["bytes"]) > 4000]
            # No route leads down the link that belongs to the absent 32nd server.
            one_way = int(odd in design)
            self.assertEqual(result["links_unreached"], one_way)
            self.assertEqual(len(used), 2 * result["links_certain"] + one_way)

    def test_hashed_uplinks_get_a_chance_and_no_promise(self) -> None:
        result, rows = self.schedule(ECMP)
        self.assertEqual((result["rounds"], len(rows)), (1, 32))
        self.assertEqual((result["links_certain"], result["links_by_hash"]), (64, 64))
        # Each of 128 directions is one of 8 for the queue pairs of 8 NICs.
        self.assertEqual(result["queue_pairs"], 16)
        for entry in result["chances"]:
            chance = max(0, 1 - 128 * math.pow(7 / 8, 8 * entry["queue_pairs"]))
            self.assertAlmostEqual(entry["least_percent"], 100 * chance)


if __name__ == "__main__":
    unittest.main()
