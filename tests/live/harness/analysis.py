"""What `inquest analyze` says about a bundle."""

import json
from pathlib import Path

from .bundle import Bundle
from .programs import inquest
from .support import Json


def inquest_json(*args: str | Path) -> Json:
    done = inquest(*args, "--format", "json")
    assert done.returncode == 0, done.stderr
    return dict(json.loads(done.stdout))


def title(subject: Json) -> str:
    """`Service shop/web`, or `Node node-1`."""
    return f"{subject['kind']} " + "/".join(filter(None, (subject.get("namespace"), subject["name"])))


def commands(finding: Json) -> list[str]:
    return [fix["command"] for fix in finding["fix"] if fix.get("command")]


class Analysis:
    """Making one fails unless every finding has evidence, and every quote stands on its line of the bundle."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        answer = inquest_json("analyze", bundle.path)
        self.gaps: list[Json] = answer["gaps"]
        self.findings: list[Json] = answer["findings"]
        for finding in self.findings:
            assert finding["evidence"], finding
            assert finding["severity"] == "info" or (finding["fix"] and finding["verify"]), finding
            for evidence in finding["evidence"]:
                line = bundle.files[evidence["file"]].decode().split("\n")[evidence["line"] - 1]
                literal = evidence["quote"].split("<redacted>")[0].removesuffix("…")
                assert literal and literal in line, (evidence, line)

    def codes(self, family: str = "") -> dict[str, list[str]]:
        """Of the active findings, by the title of their subject."""
        codes: dict[str, list[str]] = {}
        for finding in self.findings:
            if finding["state"] == "active" and finding["code"].startswith(family):
                codes.setdefault(title(finding["subject"]), []).append(finding["code"])
        return codes

    def finding(self, subject: str, code: str) -> Json:
        found = [item for item in self.findings if (title(item["subject"]), item["code"]) == (subject, code)]
        assert len(found) == 1, f"expected one {code} on {subject} among {self.codes()}"
        return found[0]
