#!/usr/bin/env python3
"""`inspect` as a script sees it, on the inputs of other simulators and on the plan's own sheets."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
MODEL = {
    "model_type": "llama",
    "num_hidden_layers": 1,
    "hidden_size": 8,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "vocab_size": 10,
    "tie_word_embeddings": False,
}


class Inspect(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, *words: str) -> subprocess.CompletedProcess:
        return subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, text=True, timeout=120)

    def inspect(self, path: str) -> dict:
        return json.loads(self.call("inspect", path, "--json").stdout)

    def test_inputs_of_other_tools_are_known_by_content(self) -> None:
        # Two embeddings, four matrices of attention, three of the gated MLP, and three norms.
        parameters = 2 * 10 * 8 + 4 * 8 * 8 + 3 * 8 * 16 + 3 * 8
        for text, kind, field, value in [
            (json.dumps(MODEL), "hugging-face-config", "parameters", parameters),
            ("3 1 2\n0\n0 1 100Gbps 1us 0\n0 2 100Gbps 1us 0\n", "ns3-topology", "hosts", 2),
            ("1\n1 2 3 100 2000 2\n", "ns3-flows", "flows", 1),
            ("Nodes 4\nConnections 1\n0->1 start 0 size 10\n", "htsim-matrix", "flows", 1),
            ("0 0\n1000 100\n", "flow-cdf", "mean_bytes", 500),
        ]:
            (self.folder / "file").write_text(text)
            found = self.inspect("file")
            self.assertEqual((found["kind"], found[field], type(found[field])), (kind, value, int))

    def test_a_folder_lists_its_parts_and_what_is_unknown(self) -> None:
        (self.folder / "a").write_text("SwitchName=s Nodes=n[1-4]\nsome noise\n")
        (self.folder / "b").write_text("graph { a:1 -- b:1 }\n")
        (self.folder / "c").write_text("Dear reader\n")
        found = self.inspect(".")
        self.assertEqual(found["kind"], "several")
        self.assertEqual([part["kind"] for part in found["parts"]], ["slurm-topology", "ptm"])
        self.assertEqual(found["parts"][0]["unread"], [{"line": 2, "text": "some noise"}])
        self.assertEqual(found["unknown_files"], ["./c"])
        self.assertIn("Line 2 is not understood: some noise", self.call("inspect", "a").stdout)
        self.assertEqual(self.call("inspect", "c").returncode, 2)

    def test_a_plan_comes_back_from_its_workbook(self) -> None:
        (self.folder / "c.yaml").write_text(
            "servers: {gpu: {model: dgx-h100, count: 40}}\n"
            "fabrics: {net: {topology: rail-optimized, switch: qm9700}}\n"
        )
        planned = json.loads(self.call("plan", "c.yaml", "--out", "plan", "--json").stdout)["fabrics"]["net"]
        self.assertEqual(self.inspect("plan/plan.xlsx")["links"], planned["links"])
        self.assertIn("on 8 rails", self.call("import", "plan/plan.xlsx", "--out", "back.yaml").stdout)
        back = json.loads(self.call("plan", "back.yaml", "--json").stdout)["fabrics"]["net"]
        for field in ["endpoints", "switches_by_tier", "links", "bisection_gbps"]:
            self.assertEqual(back[field], planned[field])


if __name__ == "__main__":
    unittest.main()
