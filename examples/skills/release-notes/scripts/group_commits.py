"""Group commit subjects by kind. Usage: group_commits.py FILE"""

import json
import re
import sys
from pathlib import Path

SUBJECT = re.compile(r"(?P<kind>\w+)(\(.*?\))?(?P<breaking>!)?: (?P<text>.+)")
GROUPS = {"feat": "features", "fix": "fixes"}


def group(subjects: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {"breaking": [], "features": [], "fixes": [], "other": []}
    for subject in filter(None, map(str.strip, subjects)):
        match = SUBJECT.fullmatch(subject)
        if not match:
            groups["other"].append(subject)
        else:
            name = "breaking" if match["breaking"] else GROUPS.get(match["kind"], "other")
            groups[name].append(match["text"])
    return groups


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(json.dumps(group(Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines())))
