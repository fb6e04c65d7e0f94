"""Ordinary mistakes with `agent`, `diagnose` and the API must not pass for good news."""

import http.server
import json
import subprocess
import threading
import unittest

from serving import EXAMPLE, HOUR, MINUTE, PROGRAM, Case, now, reading, token


class Agreeable(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class Mistakes(Case):
    def call(self, *words):
        return subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, text=True, timeout=60)

    def agent(self, url, role="write"):
        counters = self.folder / "sys/class/infiniband/mlx5_0/ports/1/counters"
        counters.mkdir(parents=True, exist_ok=True)
        (counters.parent / "state").write_text("4: ACTIVE\n")
        (counters / "port_xmit_data").write_text("1\n")
        (self.folder / "token").write_text(token(role))
        flags = "--once --report=100ms --sysfs=sys --token-file=token".split()
        return self.call("agent", *flags, "--server", url)

    def test_another_server_that_says_200_has_not_taken_the_samples(self):
        other = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Agreeable))
        threading.Thread(target=other.serve_forever, daemon=True).start()
        self.addCleanup(other.shutdown)
        result = self.agent(f"http://127.0.0.1:{other.server_port}")
        self.assertEqual(result.returncode, 3)
        self.assertIn("not as 'closwright serve'", result.stderr)

    def test_the_agent_says_what_is_wrong_with_its_url_or_token(self):
        url = self.serve().url
        self.assertEqual(self.agent(url).returncode, 0)
        self.assertIn("which is for write and admin.", self.agent(url, "read").stderr)
        self.assertIn("without /api/v1.", self.agent(url + "/api/v1").stderr)
        self.assertIn("plain http://", self.agent(url.replace("http", "https")).stderr)

    def test_usage_is_not_billed_for_a_span_in_seconds(self):
        server = self.serve()
        for name in ("from_ms", "until_ms"):
            self.assertIn("seconds", server.get("usage", status=400, **{name: now() // 1000})["error"])
        self.assertIn("red", server.get("usage", from_ms=0)["tenants"])

    def test_a_fault_is_hidden_neither_by_another_job_nor_by_another_description(self):
        self.call("drill", self.file, "--fault=link-down", "--at=gpu-9", "--out=cluster.db")
        text = self.call("diagnose", self.file, "--job=1001").stdout
        self.assertIn("No fault at this job", text)
        self.assertIn("has 1 alert besides", text)
        self.assertNotIn("not judged", text)
        other = self.call("diagnose", EXAMPLE.with_name("leaf-spine.yaml"), "--db=cluster.db").stdout
        self.assertIn("not judged", other.splitlines()[1])
        self.assertIn("warning not-in-plan", other)
        self.assertIn("no such database", self.call("diagnose", self.file, "--db=none.db").stderr)

    def test_a_running_job_is_not_called_healthy_on_old_samples_without_a_warning(self):
        server = self.serve(tokens=False)
        end = now() - HOUR
        start = end - 10 * MINUTE
        steps = range(start, end, 10_000)
        job = dict(servers=["gpu-1"], from_ms=start)
        server.send(
            [reading("gpu-1", "mlx5_0", t, t + 10_000, tx_bytes=1e11) for t in steps],
            jobs=[job | dict(id="1"), job | dict(id="2", until_ms=end)],
        )
        for name, stale in (("1", True), ("2", False)):
            result = self.call("diagnose", self.file, "--json", "--server", server.url, "--job", name)
            codes = [finding["code"] for finding in json.loads(result.stdout)["findings"]]
            self.assertEqual("stale-samples" in codes, stale)


if __name__ == "__main__":
    unittest.main()
