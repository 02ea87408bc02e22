"""An executor on a Dask cluster, whose workers see the same files at the same paths."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from vocalorg.errors import VocalorgError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@contextmanager
def dask_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor, and how many files the cluster can take at a time."""
    try:
        from distributed import Client
        from distributed.client import ClosedClientError
    except ImportError as error:
        raise VocalorgError("A scheduler needs Dask. Install vocalorg with its `dask` extra.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise VocalorgError(
            f"Cannot reach a Dask scheduler at {address}. Check that it runs, and that the address is like "
            "tcp://HOST:8786."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise VocalorgError(f"The scheduler at {address} has no workers. Start some.") from error
        try:
            # The same path may hold other audio next time, so no result is to be reused.
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except ClosedClientError as error:
            raise VocalorgError(f"The scheduler at {address} was lost. What was finished is kept.") from error
