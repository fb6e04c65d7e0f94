"""`diagnose` on a drill's database and on a server, and with the jobs of a real slurmctld."""

import json
import re
import sys
import time
import unittest
from pathlib import Path
from typing import Any

import test_schedulers as schedulers

FABRIC = schedulers.fabric("{kind: fat-tree, tiers: 2}", servers=16)
FETCH = "import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())"


class Case(schedulers.Case):
    spawn = schedulers.Slurm.spawn
    wait = schedulers.Slurm.wait

    def drill(self) -> None:
        (self.folder / "cluster.yaml").write_text(FABRIC)
        self.check(PROGRAM, "drill", "cluster.yaml", "--fault=degraded-link", "--at=h3", "--out=drill.db")

    def serve(self, *command: str) -> str:
        self.wait(self.spawn(*command, "--listen=127.0.0.1:0"), "with the database")
        return re.findall(r"Serving on (\S+),", (self.folder / "log").read_text())[0]

    def diagnose(self, *words: str) -> Any:
        result = self.call(PROGRAM, "diagnose", "cluster.yaml", "--json", *words)
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        return json.loads(result.stdout)


class Sources(Case):
    def test_a_server_gives_the_same_alert_as_its_database(self) -> None:
        self.drill()
        stored = self.diagnose("--db=drill.db")
        self.assertEqual([alert["code"] for alert in stored["alerts"]], ["degraded-link"])
        self.assertIn("h3", stored["alerts"][0]["where"])
        url = self.serve(PROGRAM, "serve", "cluster.yaml", "--db=drill.db")
        self.assertEqual(self.diagnose("--server", url)["alerts"], stored["alerts"])
        before = str(stored["alerts"][0]["since_ms"] // 1000 - 20)
        self.assertIn(
            "No fault",
            self.check(PROGRAM, "diagnose", "cluster.yaml", "--db=drill.db", "--until", before).stdout,
        )

    def test_slurms_times_are_local(self) -> None:
        self.drill()
        start = self.diagnose("--db=drill.db")["from_ms"] // 1000 + 60
        self.environment["TZ"] = "XXX-9"
        local = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(start + 9 * 3600))
        (self.folder / "jobs.txt").write_text(f"JobID|Start|NodeList\n77|{local}|h[2-3]\n")
        job = self.diagnose("--db=drill.db", "--jobs=jobs.txt", "--job=77")["job"]
        self.assertEqual(job["verdict"], "degraded-link")
        self.assertGreaterEqual(job["good"]["from_ms"], start * 1000)


@unittest.skipUnless(
    schedulers.have("slurmctld", "squeue", "salloc", "munged") and schedulers.have_namespaces(),
    "needs Slurm, MUNGE, root and network namespaces",
)
class Slurm(Case):
    start = schedulers.Slurm.start

    def jobs_once(self, url: str, ended: bool) -> Any:
        deadline = time.monotonic() + 120
        while True:
            jobs = json.loads(
                self.check(*self.inside, sys.executable, "-c", FETCH, url + "/api/v1/jobs").stdout
            )["jobs"]
            if jobs and (jobs[0].get("until_ms") is not None) == ended:
                return jobs
            self.assertLess(time.monotonic(), deadline, (self.folder / "log").read_text())
            time.sleep(0.1)

    def test_the_server_follows_a_job_from_start_to_end(self) -> None:
        self.start("{kind: fat-tree, tiers: 2}", servers=16)
        url = self.serve(*self.inside, PROGRAM, "serve", "cluster.yaml", "--slurm", "--every=200ms")
        self.check(*self.inside, "salloc", "--no-shell", "--nodelist=h[2-4]", "--job-name=a|b")
        (job,) = self.jobs_once(url, ended=False)
        self.assertEqual((job["name"], job["servers"]), ("a|b", ["h2", "h3", "h4"]))
        self.assertAlmostEqual(job["from_ms"] / 1000, time.time(), delta=300)
        self.check(*self.inside, "scancel", job["id"])
        self.jobs_once(url, ended=True)


if __name__ == "__main__":
    PROGRAM = schedulers.PROGRAM = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
