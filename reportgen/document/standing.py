"""What each document says of the review that it is part of: whether it is archived, and how every dataset came out."""

from dataclasses import dataclass

from reportgen.facts import open_findings
from reportgen.results import Results


@dataclass(frozen=True)
class Seal:
    """An archived review's name, and the start of the SHA-256 of its results.json."""

    name: str
    digest: str

    @classmethod
    def of(cls, name: str, sha256: str) -> Seal:
        return cls(name, sha256[:12])


@dataclass(frozen=True)
class Outcome:
    """How one dataset came out."""

    name: str
    title: str
    checks: int
    failed: int
    warnings: int


@dataclass(frozen=True)
class Standing:
    """All that one dataset's report knows of the others, so that the cache can key on it. With no `seal`, a draft."""

    outcomes: tuple[Outcome, ...]
    seal: Seal | None


def standing_of(results: Results, seal: Seal | None = None) -> Standing:
    outcomes = (
        Outcome(
            name,
            dataset["title"],
            len(dataset["checks"]),
            sum(not check["passed"] for check in dataset["checks"]),
            sum(finding["severity"] == "warning" for finding in open_findings(dataset)),
        )
        for name, dataset in results["datasets"].items()
    )
    return Standing(tuple(outcomes), seal)
