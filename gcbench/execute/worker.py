"""A worker process: jobs come pickled on standard input, and replies go back on standard output."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # whatever a method prints goes to standard error
    requests: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """The pipe closes however the parent ends, kill -9 included, so no worker outlives it."""
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    from gcbench.execute.work import perform

    while True:
        job, place = pickle.loads(requests.get())
        pickle.dump(perform(job, place, lambda fraction: pickle.dump(fraction, replies)), replies)


if __name__ == "__main__":
    serve()
