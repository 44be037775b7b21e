"""What a sweep found: for people, as JSON, and as evidence for retirement."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...chain import Chain
from ...errors import shorten, spell
from ...project.evidence import Evidence
from ..documents import Documents
from .tally import Tally


class Summary:
    def __init__(
        self,
        documents: Documents,
        tally: Tally,
        run_id: str,
        finished_at: str,
        written: bool,
        undoable: bool,
    ) -> None:
        chain = documents.chain
        chains = {**(documents.parts or {}), chain.id: chain}
        self.written = written
        self.undoable = undoable
        self.stopped = tally.stopped
        """Why the pass did not reach every record, if it did not."""
        self.outcomes: Counter[str] = Counter()
        """In a dry run, "ported" counts the records that would be."""
        self.versions: dict[str, dict[str, int]] = {}
        """The outcomes for each stored version, spelled as documents spell it."""
        for (version, outcome), count in sorted(tally.records.items(), key=_version_order):
            self.outcomes[outcome] += count
            self.versions.setdefault(_label(chain, version), {})[outcome] = count
        self.parts: dict[str, int] = Counter()
        for (domain, _), count in sorted(tally.parts.items()):
            self.parts[domain] += count
        self.unmapped_parts = tally.unmapped_parts
        self.issues = dict(sorted(tally.issues.items()))
        self.passed_by = dict(sorted(tally.passed_by.items()))
        self.evidence = Evidence(
            domain=chain.id,
            store=documents.store.name,
            run_id=run_id,
            finished_at=finished_at,
            complete=tally.stopped is None,
            records=tally.records.total(),
            failed=tally.failed,
            lowest_versions=_lowest(tally, None, chain, chains),
            passed_by={group: _lowest(tally, group, chain, chains) for group in self.passed_by},
        )

    @property
    def ok(self) -> bool:
        return self.evidence.complete and not self.evidence.failed

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "evidence": self.evidence.to_json()}

    def lines(self) -> Iterator[str]:
        evidence = self.evidence
        noun = "record" if evidence.records == 1 else "records"
        yield f"{evidence.domain} in {evidence.store}: {evidence.records} {noun}"
        for label, outcomes in self.versions.items():
            yield f"  version {label}: {self._counts(outcomes)}"
        if len(self.versions) > 1:
            yield f"  in all: {self._counts(self.outcomes)}"
        unmapped = {"with an unmapped name": self.unmapped_parts} if self.unmapped_parts else {}
        for title, counts in (
            ("Parts", {**self.parts, **unmapped}),
            ("Issues", self.issues),
            ("Passed by", self.passed_by),
        ):
            if counts:
                yield f"{title}:"
                yield from (f"  {shorten(name, 200)}: {count}" for name, count in counts.items())
        if not self.written:
            yield "This was a dry run, and nothing was changed. Add --write to port the records."
        elif self.undoable:
            yield f"To undo it, replace --write with --undo {evidence.run_id}"

    def _counts(self, outcomes: dict[str, int]) -> str:
        words = {} if self.written else {"ported": "to port"}
        return ", ".join(f"{count} {words.get(name, name)}" for name, count in outcomes.items())


def _label(chain: Chain, version: int | str) -> str:
    return version if isinstance(version, str) else spell(chain.stamp.label(version))


def _version_order(item: tuple[tuple[int | str, str], int]) -> tuple[bool, int | str, str]:
    (version, outcome), _ = item
    return isinstance(version, str), version, outcome


def _lowest(
    tally: Tally, group: str | None, chain: Chain, chains: dict[str, Chain]
) -> dict[str, int | None]:
    found: dict[str, list[int]] = {name: [] for name in sorted(chains)}
    for left_group, domain, version in tally.left:
        if left_group == group:
            name = domain or chain.id
            if version is None:
                version = chains[name].current_version
            # A version that the chain does not have could be any.
            found[name].append(version if isinstance(version, int) else 0)
    return {name: min(versions, default=None) for name, versions in found.items()}
