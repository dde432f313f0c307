"""Options, and the errors for bad ones."""

import shlex

from support import ScriptTest


class Options(ScriptTest):
    def test_bad_input_is_refused_with_its_cause(self) -> None:
        text, binary = self.folder / "note.txt", self.folder / "utf16.txt"
        text.write_text("note\n")
        binary.write_text("password=x", encoding="utf-16")
        for args, cause in [
            (["--bogus"], "unknown option '--bogus'"),
            (["--bogus=1"], "unknown option '--bogus'"),
            (["prod"], "unexpected argument 'prod'"),
            (["-o"], "-o needs a value"),
            (["--context", "--no-logs"], "--context needs a value"),
            (["-n", "../x"], "-n needs the name of one namespace, not '../x'"),
            (["--interval", "30"], "--interval needs a time such as 30s"),
            (["--duration", "5m"], "--duration needs --interval"),
            (["--parallel", "0"], "--parallel needs a number above 0"),
            (["--mask", "xml"], "--mask needs yaml, json or text"),
            (["--gke-cluster", "prod"], "give all of --gke-project, --gke-location and --gke-cluster"),
            (["--kubeconfig", "missing"], "cannot read the kubeconfig 'missing'"),
            (["-o", "missing/out.tar.zst"], "its folder is missing or not writable"),
            (["-o", str(self.folder)], "is not a regular file"),
            (["--attach", "missing"], "cannot attach 'missing': not a readable file"),
            (["--attach", str(binary)], "binary and UTF-16 files cannot be masked"),
            (["--attach", str(text), "--attach", str(text)], "another attachment has the same name"),
            (["--attach", str(text), "-o", str(text)], "the output would replace the attachment"),
        ]:
            with self.subTest(args):
                collector = self.start(*args)
                self.assertEqual(collector.wait(), 2)
                self.assertIn(cause, collector.stderr)
                self.assertEqual([*collector.folder.iterdir(), *collector.temporary.iterdir()], [])

    def test_a_dry_run_prints_commands_and_runs_none(self) -> None:
        self.kubectl('get*|version*|logs*) touch "$FOLDER/ran" ;;')
        for name in ("gcloud", "aws"):
            self.program(name, 'touch "$FOLDER/ran"')
        self.env["CONTEXT"] = "it's $(odd)"
        gke = ("--gke-project=demo", "--gke-location=us-east1", "--gke-cluster=prod")
        collector = self.start("--dry-run", "-n", "shop", "-n", "shop", "--aws", *gke)
        self.assertEqual((collector.wait(), collector.stderr), (0, ""))
        commands = [words for line in collector.stdout.splitlines() if (words := shlex.split(line, comments=True))]
        pods = ["kubectl", "get", "pods", "-o", "yaml", "--show-managed-fields", "--namespace=shop"] + [
            "--context=it's $(odd)"
        ]
        self.assertEqual(commands.count(pods), 1)
        self.assertEqual({words[0] for words in commands}, {"kubectl", "gcloud", "aws"})
        self.assertNotIn("secrets", collector.stdout)
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual(list(collector.folder.iterdir()), [])

    def test_no_gcloud_skips_a_detected_gke_cluster(self) -> None:
        self.env["CONTEXT"] = "gke_demo_us-east1_prod"
        for args, expected in [((), True), (("--no-gcloud",), False)]:
            collector = self.start("--dry-run", *args)
            self.assertEqual((collector.wait(), "--project=demo" in collector.stdout), (0, expected))
