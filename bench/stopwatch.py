"""Runs the command in its arguments, and prints its first line, the wait for it and its peak RSS.

This is a process of its own because a child's peak starts at its parent's size.
"""

import json
import resource
import subprocess
import sys
import time


def main() -> None:
    start = time.perf_counter()
    with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        line = child.stdout.readline()
        seconds = time.perf_counter() - start
        child.stdout.read()
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    print(json.dumps({"seconds": seconds, "outputs": [line.strip()], "peak_bytes": peak}))
    sys.exit(child.returncode)


if __name__ == "__main__":
    main()
