"""The floor: a JSON line in, a JSON line out, and no checks."""

import json
import sys

from adder import add

for line in sys.stdin:
    sys.stdout.write(json.dumps(add(**json.loads(line))) + "\n")
    sys.stdout.flush()
