"""The names by which a forge follows a finding from one commit to the next."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from buildgen._findings import Finding


def fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """One for each finding, all different. They outlast moved lines and reworded messages."""
    repeats: Counter[str] = Counter()
    for finding in findings:
        digest = sha256(json.dumps(finding.identity).encode()).hexdigest()[:32]
        repeats[digest] += 1
        yield f"{digest}:{repeats[digest]}"
