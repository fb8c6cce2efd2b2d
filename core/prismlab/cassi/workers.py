"""Data-parallel training: the processes that `torchrun` started, or this one alone."""

import importlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed


@dataclass(frozen=True)
class Workers:
    rank: int = 0
    count: int = 1

    def average_gradients(self, parameters: Iterable[Tensor]) -> None:
        if self.count == 1:
            return
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients]) / self.count
        distributed.all_reduce(flat)
        parts = flat.split([gradient.numel() for gradient in gradients])
        for gradient, part in zip(gradients, parts, strict=True):
            gradient.copy_(part.view_as(gradient))

    def totals(self, *values: float) -> list[float]:
        """Each value summed over the workers, so that all of them decide alike."""
        summed = torch.tensor(values, dtype=torch.float64)
        if self.count > 1:
            distributed.all_reduce(summed)
        return summed.tolist()


def is_lead() -> bool:
    """Whether this is the process that writes files and reports."""
    return not distributed.is_torchelastic_launched() or os.environ["RANK"] == "0"


@contextmanager
def joined_workers() -> Iterator[Workers]:
    if not distributed.is_torchelastic_launched():
        yield Workers()
        return
    # Optimisers import this module, whose default arguments keep any group that exists by then.
    # That group's threads would outlive the run, and now and then abort Python as it exits.
    importlib.import_module("torch.distributed.nn")
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo")
    try:
        yield Workers(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
