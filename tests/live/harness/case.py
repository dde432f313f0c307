"""The base class of live tests."""

import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from .bundle import Bundle
from .cluster import Cluster
from .programs import Collector


class LiveTest(unittest.TestCase):
    """The tests of one class share a cluster. Override `new_cluster` to choose its options."""

    cluster: ClassVar[Cluster]
    folder: ClassVar[Path]

    @classmethod
    def new_cluster(cls) -> Cluster:
        return Cluster()

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="inquest-test-")))
        cls.cluster = cls.enterClassContext(cls.new_cluster())

    @classmethod
    def namespace(cls, name: str) -> str:
        """Creates it, ready for pods. Give each test its own, and collect with -n."""
        cls.cluster.create_namespace(name)
        return name

    @classmethod
    def start_collector(
        cls, *args: str | Path, kubeconfig: Path | None = None, env: Mapping[str, str] | None = None
    ) -> Collector:
        collector = Collector(cls.folder, *args, env={**cls.cluster.environment(kubeconfig), **(env or {})})
        cls.addClassCleanup(collector.kill)
        return collector

    @classmethod
    def collect(cls, *args: str | Path, kubeconfig: Path | None = None, env: Mapping[str, str] | None = None) -> Bundle:
        return cls.start_collector(*args, kubeconfig=kubeconfig, env=env).bundle()
