"""`process.py STATUS COMMAND...` prints the seconds, processor seconds and peak megabytes of a command.

A script of its own, since a child's recorded peak is never below the memory of its parent.
"""

import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil


def watch_memory(sums: list[int]) -> None:
    """The system records only the peak of the largest process, and a batch has several."""
    while True:
        time.sleep(0.25)
        with suppress(psutil.Error):
            sums.append(sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))


if __name__ == "__main__":
    sums = [0]
    threading.Thread(target=watch_memory, args=[sums], daemon=True).start()
    start = time.perf_counter()
    done = subprocess.run(sys.argv[2:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != int(sys.argv[1]):
        sys.exit(f"Exit status {done.returncode}: {done.stdout.decode()}")
    peak = max(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), *sums)
    print(seconds, usage.ru_utime + usage.ru_stime, peak / 2**20)
