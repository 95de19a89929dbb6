"""CUDA graphs: record a function's kernels once, then launch them all with one call."""

import textwrap
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor


def gist(error: object) -> str:
    """Return the start of a compiler's message, which may run to pages."""
    return textwrap.shorten(str(error).strip().partition("\n\n")[0], 300)


def pinned(array: np.ndarray, device: torch.device) -> Tensor:
    """Return `array` as a tensor that can be copied to `device` while the host goes on."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory() if device.type == "cuda" else tensor


class Recorder:
    """Records graphs that share their working memory, so only one of them may run at a time.

    A recorded function must leave its results in tensors that were made beforehand. On a CPU
    there is nothing to record, and the function itself stands for its graph.
    """

    def __init__(self, device: torch.device) -> None:
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self._pool = torch.cuda.graph_pool_handle() if self._stream else None

    def rehearse(self, function: Callable[[], None]) -> None:
        """Run `function` for real. Compiling and libraries' set-up cannot happen in a recording."""
        if self._stream is None:
            function()
            return
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            function()
        torch.cuda.current_stream().wait_stream(self._stream)

    def record(self, function: Callable[[], None]) -> Callable[[], None]:
        """Return a replay of `function`, which must have been rehearsed. This does not run it."""
        if self._stream is None:
            return function
        graph = torch.cuda.CUDAGraph()
        # By default, the energy meter's thread could spoil the recording with a call of its own.
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            function()
        return graph.replay
