"""Who may do and see what in `serve`, and what tenants are charged."""

import csv
import json
import re
import shutil
import ssl
import subprocess
import unittest
from urllib.parse import urlencode

from serving import HOUR, MINUTE, PROGRAM, Case, now, reading, token, wait_for

ALLOWED = {
    "open": {None, "unknown", "write", "read", "tenant:red", "admin"},
    "write": {"write", "admin"},
    "view": {"read", "tenant:red", "admin"},
    "read": {"read", "admin"},
    "admin": {"admin"},
}


class Access(Case):
    def test_every_route_with_every_role(self):
        server = self.serve()
        routes = server.get("routes")["routes"]
        self.assertGreater(len(routes), 15)
        for route in routes:
            method, path, access = route["method"], route["path"], route["access"]
            if access == "open" and path != "/api/v1/health":
                self.assertFalse(path.startswith("/api/"), path)
            if method != "GET":
                self.assertIn(access, ("write", "admin"), path)
            for role in ALLOWED["open"]:
                body = "{}" if method == "POST" else None
                status, text = server.raw(method, path, body, role)
                if role in ALLOWED[access]:
                    self.assertIn(status, (200, 400), (path, role, text))
                else:
                    refusal = 401 if role in (None, "unknown") else 403
                    self.assertEqual(status, refusal, (path, role))

    def leaf_port_of(self, server):
        out = self.folder / "plan"
        command = [PROGRAM, "plan", self.file, "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        with open(out / "cables.csv", encoding="utf-8-sig") as file:
            row = next(r for r in csv.DictReader(file) if r["a_device"] == server)
        return row["b_device"], row["b_port"]

    def test_a_tenant_learns_nothing_of_another_on_any_route(self):
        server = self.serve()
        t = now() + 2 * MINUTE
        span = dict(from_ms=t, until_ms=t + 1000)
        own = {}
        for tenant, a, b, mark in [("red", 1, 2, 1111), ("blue", 9, 10, 7654320)]:
            a, b = f"gpu-{a}", f"gpu-{b}"
            own[tenant] = [(a, "gpu0"), (a, "mlx5_0"), self.leaf_port_of(a)]
            probe = dict(source_port=1, sent=mark, lost=0, hops=["10.9.9.9"], **span)
            probe["from"], probe["to"] = (dict(device=d, port="mlx5_0") for d in (a, b))
            server.send(
                [reading(*at, t, t + 1000, tx_bytes=mark) for at in own[tenant]],
                probes=[probe],
                jobs=[dict(id=f"{tenant}-job", servers=[a, b], from_ms=t)],
            )
        server.send([reading("spine-1", "1", t, t + 1000, tx_bytes=7654320)])

        seen = server.get("series", "tenant:red", metrics="tx_bytes", **span)["series"]
        self.assertEqual(
            {(s["device"], s["port"]): s["tx_bytes"] for s in seen},
            {place: [1111] for place in own["red"]},
        )
        (job,) = server.get("jobs", "tenant:red", **span)["jobs"]
        (probe,) = server.get("probes", "tenant:red", **span)["probes"]
        self.assertEqual((job["id"], probe["sent"]), ("red-job", 1111))

        secrets = {"blue", "green", "gpu-9", "gpu-10", "7654320", "10.9.9.9"}
        shown = set()
        for route in server.get("routes")["routes"]:
            if route["access"] != "view":
                continue
            for place in [(), *own["blue"]]:
                wanted = dict(metrics="tx_bytes", **span)
                wanted |= dict(zip(("device", "port"), place))
                query = {k: v for k, v in wanted.items() if k in route["parameters"]}
                path = route["path"] + "?" + urlencode(query)
                text = server.raw("GET", path, role="tenant:red")[1]
                told = {s for s in secrets if s in text and s not in path}
                self.assertEqual(told, set(), path)
                text = server.raw("GET", path, role="read")[1]
                shown |= {s for s in secrets if s in text}
        self.assertEqual(shown, secrets)

    def test_usage_and_views_follow_a_server_to_its_next_tenant(self):
        server = self.serve()
        start = now()
        wait_for(lambda: now() > start + 300)
        first = now()
        server.post("tenants/shrink", dict(tenant="red", servers="gpu-1"))
        between = now()
        gold = dict(tenant="gold", servers="gpu-1", **{"with": {"uses": ["store"]}})
        server.post("tenants/add", gold | dict(dry_run=True))
        self.assertNotIn("gold", server.get("tenants")["tenants"])
        server.post("tenants/add", gold)
        last = now()
        server.post("tenants/add", gold, status=400)
        self.assertIn("gold", self.file.read_text())
        listed = server.get("tenants", "tenant:gold")["tenants"]
        self.assertEqual(list(listed), ["gold"])
        self.assertEqual(listed["gold"]["uses"], ["store"])

        # All come late. The last has a byte for each ms, across both changes.
        end = last + 1000
        readings = [
            reading("gpu-1", "mlx5_0", start, first, tx_bytes=500),
            reading("gpu-1", "mlx5_0", end, end + 1000, tx_bytes=70),
            reading("leaf-1", "1", end, end + 1000, tx_bytes=9),
            reading("gpu-1", "mlx5_1", start, end, rx_bytes=end - start),
        ]
        for _ in range(2):
            server.send(readings, sequence=1)
        server.stop()
        server = self.serve()
        before = now()
        usage = server.get("usage", until_ms=end + HOUR)["tenants"]
        after = now()
        red, gold = usage["red"], usage["gold"]
        self.assertEqual((red["tx_bytes"], gold["tx_bytes"]), (500, 70))
        left, came = start + red["rx_bytes"], end - gold["rx_bytes"]
        self.assertTrue(first <= left <= between <= came <= last)
        at = came + gold["gpu_hours"] * HOUR / 8
        self.assertTrue(before - 0.01 <= at <= after + 0.01)
        # Blue has had four servers throughout, and red one less since `left`.
        lost = usage["blue"]["gpu_hours"] - red["gpu_hours"]
        self.assertAlmostEqual(lost * HOUR, 8 * (at - left), places=2)

        def sent(role):
            window = dict(from_ms=start, until_ms=end + 1000, step_ms=10)
            place = dict(device="gpu-1", port="mlx5_0")
            got = server.get("series", role, metrics="tx_bytes", **place, **window)
            return [value for value in got["series"][0]["tx_bytes"] if value]

        self.assertEqual(sent("read"), [500, 70])
        self.assertEqual(sent("tenant:gold"), [70])
        self.assertEqual(sent("tenant:red"), [])
        server.post("tenants/grow", dict(tenant="gold", gpus=8))
        self.assertEqual(server.get("tenants")["tenants"]["gold"]["gpus"], 16)
        server.post("tenants/remove", dict(tenant="gold"))
        self.assertEqual(sent("tenant:gold"), [])

    def test_an_agent_gets_probes_among_servers_that_may_talk(self):
        server = self.serve()
        text = server.raw("GET", "/api/v1/probe-plan?server=gpu-5", role="write")[1]
        named = set(re.findall(r"gpu-\d+", text))
        self.assertLess({"gpu-5"}, named)
        self.assertLessEqual(named, {"gpu-5", "gpu-6", "gpu-11", "gpu-12"})
        server.get("probe-plan", "write", 404, server="leaf-1")

    def test_verify_answers_as_the_command_does(self):
        command = [PROGRAM, "tenant", "verify", self.file, "--json"]
        expected = json.loads(subprocess.run(command, capture_output=True).stdout)
        del expected["run"]
        self.assertEqual(self.serve().get("tenants/verify"), expected)

    def test_it_follows_its_files_and_outlives_faults_in_them(self):
        server = self.serve()
        good = self.file.read_text()
        self.file.write_text("servers: [")
        wait_for(lambda: "description" in server.get("status")["problems"])
        self.assertIn("green", server.get("tenants")["tenants"])
        self.file.write_text(good.replace("green", "teal"))
        self.tokens.write_text(f"admin {token('admin')}\n")
        wait_for(lambda: "teal" in server.get("tenants")["tenants"])
        wait_for(lambda: server.raw("GET", "/api/v1/status", role="read")[0] == 401)

    def test_without_tokens_other_sites_are_refused(self):
        server = self.serve(tokens=False)
        here = f"localhost:{server.port}"
        for headers, status in [
            ({}, 200),
            ({"Host": here, "Origin": "http://" + here}, 200),
            ({"Host": "127.0.0.1.example"}, 403),
            ({"Host": "a.example", "Origin": "http://a.example"}, 403),
            ({"Origin": "http://localhost:1"}, 403),
            ({"Origin": "null"}, 403),
        ]:
            batch = dict(source="s", sequence=1)
            got = server.raw("POST", "/api/v1/samples", batch, None, headers)
            self.assertEqual(got[0], status, headers)

    def test_what_it_will_not_start_with(self):
        everywhere, tokens = ["--listen", "0.0.0.0:0"], ["--tokens", self.tokens]
        tls = ["--tls-cert", self.file, "--tls-key", self.file]
        for some in ([], tokens, tls):
            self.refuses("needs tokens and TLS", *everywhere, *some)
        self.refuses("cannot be used", *tls)
        taken = f"127.0.0.1:{self.serve('--db', self.folder / 'other').port}"
        self.refuses("cannot listen", "--listen", taken)
        for text, words in [
            ("\nread secret", "tokens:2: a token needs"),
            (f"secret{token('')} read", "no role"),
            (f"read secret{token('')}\n" * 2, "earlier line"),
            ("# none", "no token"),
        ]:
            self.tokens.write_text(text)
            self.assertNotIn("secret", self.refuses(words, *tokens))
        self.tokens.chmod(0o644)
        self.refuses("chmod", *tokens)

    def test_one_token_that_asks_too_often_hinders_no_other(self):
        server = self.serve()
        count = 0
        while server.raw("GET", "/api/v1/silences", role="read")[0] == 200:
            count += 1
            self.assertLess(count, 20_000)
        self.assertGreaterEqual(count, 500)
        server.get("silences")
        wait_for(lambda: server.raw("GET", "/api/v1/silences", role="read")[0] == 200)

    @unittest.skipUnless(shutil.which("openssl"), "needs openssl")
    def test_tls(self):
        cert, key = self.folder / "cert.pem", self.folder / "key.pem"
        make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext"
        more = ["subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
        subprocess.run(make.split() + more, check=True, capture_output=True)
        server = self.serve("--tls-cert", cert, "--tls-key", key)
        self.assertTrue(server.url.startswith("https://"))
        self.assertRaises(Exception, server.get, "health")
        server.context = ssl.create_default_context(cafile=cert)
        self.assertFalse(server.send()["repeat"])
        server.get("status", None, 401)


if __name__ == "__main__":
    unittest.main()
