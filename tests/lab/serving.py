"""A real `closwright serve` on a free loopback port, in a scratch folder."""

import http.client
import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from urllib.parse import urlencode

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "tenants.yaml"
ROLES = ["write", "read", "admin", "tenant:red", "tenant:blue", "tenant:gold"]
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000


def token(role):
    return role + "-" + "x" * 24


def now():
    return time.time_ns() // 1_000_000


def reading(device, port, start, end, **values):
    return dict(device=device, port=port, from_ms=start, until_ms=end, values=values)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, command, **popen):
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, **popen)
        self.context = None
        self.sequence = now()

    def await_start(self):
        with self.process.stdout as out:
            self.url = json.loads(out.readline())["url"]
        self.port = int(self.url.rsplit(":", 1)[1])

    def raw(self, method, path, body=None, role="admin", headers=None):
        if self.context:
            link = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.context)
        else:
            link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        sent = {"Authorization": "Bearer " + token(role)} if role else {}
        body = json.dumps(body) if isinstance(body, dict) else body
        try:
            link.request(method, path, body, sent | (headers or {}))
            response = link.getresponse()
            return response.status, response.read().decode()
        finally:
            link.close()

    def call(self, method, route, body, role, status):
        got, text = self.raw(method, "/api/v1/" + route, body, role)
        assert got == status, (route, got, text)
        return json.loads(text)

    def get(self, route, role="admin", status=200, **parameters):
        query = "?" + urlencode(parameters) if parameters else ""
        return self.call("GET", route + query, None, role, status)

    def post(self, route, body, role="admin", status=200):
        return self.call("POST", route, body, role, status)

    def send(self, readings=(), status=200, **more):
        self.sequence += 1
        batch = dict(source="test", sequence=self.sequence, readings=list(readings))
        return self.post("samples", batch | more, "write", status)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="closwright-serve-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.file = Path(shutil.copy(EXAMPLE, self.folder / "cluster.yaml"))
        self.db = self.folder / "cluster.db"
        self.tokens = self.folder / "tokens"
        self.tokens.write_text("".join(f"{r} {token(r)}\n" for r in ROLES))
        self.tokens.chmod(0o600)

    def command(self, flags):
        listen = [] if "--listen" in flags else ["--listen", "127.0.0.1:0"]
        return [PROGRAM, "serve", self.file, "--json", *listen, *flags]

    def serve(self, *flags, tokens=True, before=(), **popen):
        flags = [*flags, "--tokens", self.tokens] if tokens else flags
        server = Server([*before, *self.command(flags)], **popen)
        self.addCleanup(server.stop, signal.SIGKILL)
        server.await_start()
        return server

    def refuses(self, words, *flags):
        run = subprocess.run(self.command(flags), capture_output=True, text=True, timeout=60)
        self.assertEqual(run.returncode, 2, run.stderr)
        self.assertIn(words, run.stderr)
        return run.stderr
