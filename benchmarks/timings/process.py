"""`process.py STATUS COMMAND...` prints the seconds, processor seconds and peak megabytes of a command.

A script of its own, since a child's recorded peak is never below the memory of its parent.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    done = subprocess.run(sys.argv[2:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != int(sys.argv[1]):
        sys.exit(f"Exit status {done.returncode}: {done.stdout.decode()}")
    print(
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10),
    )
