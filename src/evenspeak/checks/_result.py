"""What a check finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenspeak.checks._report.lines import terminal_text

FAILED, INCONCLUSIVE = 3, 4


@dataclass(frozen=True, repr=False)
class Check:
    """The verdicts on one model. docs/check.md lists the keys of `tests` and of `replies`."""

    model: str
    tests: Mapping[str, Mapping[str, Any]]
    """For each test that ran, what `--json` prints."""
    replies: Sequence[Mapping[str, Any]]
    """A row for each request."""
    system: str | None = None
    folder: Path | None = None

    def __getitem__(self, test: str) -> Mapping[str, Any]:
        return self.tests[test]

    @property
    def verdict(self) -> str:
        """The worst verdict. Of a run that is held to another, the worst of the comparisons'."""
        verdicts = {test.get("against", test)["verdict"] for test in self.tests.values()}
        return next(worst for worst in ("fail", "inconclusive", "pass") if worst in verdicts)

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def status(self) -> int:
        """The exit status under `--gate`."""
        return {"pass": 0, "fail": FAILED, "inconclusive": INCONCLUSIVE}[self.verdict]

    def __bool__(self) -> bool:
        # Otherwise `assert evenspeak.check(...)` could never fail.
        return self.passed

    def __repr__(self) -> str:
        return terminal_text(self.model, self.tests, self.folder)
