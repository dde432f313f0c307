"""Runs the programs under test."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from .bundle import Bundle
from .support import wait_until

COLLECTORS = Path(__file__).resolve().parents[3] / "collectors"
BASH = shutil.which(os.environ.get("INQUEST_BASH", "bash")) or os.environ["INQUEST_BASH"]
SCRIPT = (BASH, COLLECTORS / "collect.sh")

# A background job ignores SIGINT, and its children would inherit that and never see `press_ctrl_c`.
signal.signal(signal.SIGINT, signal.default_int_handler)


def binary() -> str:
    if not (path := os.environ.get("INQUEST_BIN")):
        raise RuntimeError("set INQUEST_BIN to the inquest binary to test")
    return path


def inquest(*args: str | Path) -> subprocess.CompletedProcess[str]:
    """The caller checks the exit status."""
    return subprocess.run([binary(), *args], capture_output=True, text=True, check=False)


class Collector:
    """A running collect.sh, in a folder of its own under `parent` and its own process group."""

    def __init__(
        self, parent: Path, *args: str | Path, env: Mapping[str, str], program: Sequence[str | Path] = SCRIPT
    ) -> None:
        root = Path(tempfile.mkdtemp(dir=parent))
        self.folder, self.temporary = root / "output", root / "temporary"
        self.folder.mkdir()
        self.temporary.mkdir()
        self._stdout, self._stderr = root / "stdout", root / "stderr"
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.process = subprocess.Popen(
                [*program, *args],
                cwd=self.folder,
                env={**os.environ, **env, "TMPDIR": str(self.temporary)},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )

    @property
    def stdout(self) -> str:
        return self._stdout.read_text()

    @property
    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    def wait_for_message(self, text: str, times: int = 1) -> None:
        wait_until(f"the collector to say {text!r}", lambda: self.stderr.count(text) >= times or self._has_ended())
        assert self.stderr.count(text) >= times, self.stderr

    def press_ctrl_c(self) -> None:
        """Signals the whole process group, as a terminal does."""
        os.killpg(self.process.pid, signal.SIGINT)

    def wait(self) -> int:
        try:
            return self.process.wait(timeout=900)
        finally:
            self.kill()

    def kill(self) -> None:
        if not self._has_ended():
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def bundle(self) -> Bundle:
        """Waits for a successful end that leaves no temporary file."""
        assert self.wait() == 0, self.stderr
        assert not list(self.temporary.iterdir()), list(self.temporary.iterdir())
        return Bundle(self.folder / self.stdout.removesuffix("\n"), self.stderr)

    def _has_ended(self) -> bool:
        return self.process.poll() is not None


def path_without(folder: Path, *programs: str) -> str:
    """A PATH, built of links in `folder`, that has every program of the present one but these."""
    folder.mkdir()
    for directory in map(Path, filter(os.path.isdir, os.get_exec_path())):
        for program in directory.iterdir():
            link = folder / program.name
            if program.name not in programs and not link.is_symlink():
                link.symlink_to(program.absolute())
    return str(folder)
