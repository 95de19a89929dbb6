"""Answer requests in several threads."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from evenspeak.models._asking.interface import Reply, Request

_GRACE_SECONDS = 2.0


def side_by_side(
    answer: Callable[[Request], Reply],
    requests: Sequence[Request],
    concurrency: int,
    stop: threading.Event,
) -> Iterator[tuple[int, Reply]]:
    """Yield replies as they arrive. `stop` is set at the end, and no request starts after that.

    The threads are daemons, since Python would wait at exit for a ThreadPoolExecutor's, and Ctrl-C
    would hang for as long as the slowest request.
    """
    waiting, turn = enumerate(requests), threading.Lock()
    arrived: SimpleQueue[tuple[int, Reply] | BaseException] = SimpleQueue()

    def work() -> None:
        try:
            while not stop.is_set():
                with turn:
                    job = next(waiting, None)
                if job is None:
                    return
                arrived.put((job[0], answer(job[1])))
        except BaseException as error:
            arrived.put(error)
            stop.set()

    threads = [threading.Thread(target=work, daemon=True) for _ in requests[:concurrency]]
    try:
        for thread in threads:
            thread.start()
        for _ in requests:
            if isinstance(result := arrived.get(), BaseException):
                raise result
            yield result
    except (Exception, KeyboardInterrupt, SystemExit):
        # Replies that are on their way have been paid for, so wait a moment for them.
        stop.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(0, deadline - time.monotonic()))
        with suppress(Empty):
            while True:
                if not isinstance(result := arrived.get_nowait(), BaseException):
                    yield result
        raise
    finally:
        stop.set()
