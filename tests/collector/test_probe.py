"""probe.sh against a server on loopback."""

import os
import re
import signal
import subprocess
import threading

from support import BASH, COLLECTORS, LoopbackServer, Request, ScriptTest, wait_until

SAMPLE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (\d{3}) \d+\.\d+ (\d+)")
PROBE = [BASH, str(COLLECTORS / "probe.sh")]


def outcomes(log: str) -> list[tuple[str, ...]]:
    matches = [SAMPLE.fullmatch(line) for line in log.splitlines() if not line.startswith("#")]
    assert all(matches), log
    return [match.groups() for match in matches if match]


class Probe(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.release = threading.Event()
        self.server = LoopbackServer(self.answer)
        self.addCleanup(self.server.stop)
        self.addCleanup(self.release.set)
        self.environment = os.environ | {"no_proxy": "127.0.0.1"}

    def answer(self, request: Request) -> tuple[int, str]:
        if request.target == "/hang":
            self.release.wait()
        return 503, "busy"

    def probe(self, *args: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*PROBE, *args], env=self.environment, capture_output=True, text=True, check=False)

    def test_it_logs_each_status_and_keeps_credentials_out(self) -> None:
        url = f"http://me:fake-user@127.0.0.1:{self.server.port}/health?token=fake-query"
        done = self.probe("--duration=2s", url, "--", "--request", "POST")
        self.assertEqual(set(outcomes(done.stdout)), {("503", "0")})
        self.assertEqual(len(outcomes(done.stdout)), len(self.server.requests))
        self.assertEqual(self.server.requests[0], Request("POST", "/health?token=fake-query", ""))
        self.assertNotIn("fake", done.stdout)

    def test_no_answer_is_000_with_curls_exit_code(self) -> None:
        done = self.probe("--duration", "1s", "--timeout", "1s", f"{self.server.url}/hang")
        self.assertEqual(outcomes(done.stdout), [("000", "28")])

    def test_hanging_requests_delay_no_others_and_outlive_ctrl_c(self) -> None:
        log = self.folder / "probe.log"
        command = [*PROBE, "--timeout", "10m", "-o", str(log), f"{self.server.url}/hang"]
        process = subprocess.Popen(command, env=self.environment, start_new_session=True)
        self.addCleanup(process.kill)
        wait_until("three requests at once", lambda: len(self.server.requests) >= 3)
        os.killpg(process.pid, signal.SIGINT)
        self.release.set()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(outcomes(log.read_text()), [("503", "0")] * len(self.server.requests))

    def test_bad_input_is_refused_with_its_cause(self) -> None:
        url = self.server.url
        for args, cause in [
            ((), "give the URL"),
            (("127.0.0.1",), "is not an http:// or https:// URL"),
            ((url, url), "give one URL"),
            (("--interval", "0s", url), "--interval needs a time"),
            (("-o", str(self.folder / "missing" / "log"), url), "cannot write"),
            ((url, "--", "--no-such-option"), "curl refused the URL or its options"),
        ]:
            with self.subTest(args):
                done = self.probe(*args)
                self.assertEqual((done.returncode, outcomes(done.stdout)), (2, []))
                self.assertIn(cause, done.stderr)
