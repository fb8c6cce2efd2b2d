"""The networks by name, and from checkpoints."""

from typing import Any

from torch import nn

from prismlab.cassi.blocks import LSSTB
from prismlab.cassi.estimate import INPUT_SCALING
from prismlab.cassi.lsst import ARCHITECTURES, LSST, Architecture
from prismlab.cassi.unfolded import LSSTU, Unfolding
from prismlab.checkpoint import Checkpoint
from prismlab.errors import PrismlabError

Design = Architecture | Unfolding
Network = LSST | LSSTU
DESIGNS: dict[str, Design] = {**ARCHITECTURES, "lsst-u": Unfolding()}


def make_network(design: Design) -> Network:
    return LSSTU(design) if isinstance(design, Unfolding) else LSST(design)


def design_of(stored: dict[str, Any]) -> Design:
    """The design that a checkpoint's `architecture` describes."""
    return Unfolding(**stored) if "rank" in stored else Architecture(**stored)


def restore_network(checkpoint: Checkpoint, name: str) -> Network:
    if checkpoint.input_scaling != INPUT_SCALING:
        raise PrismlabError(f"{name} needs the unknown scaling {checkpoint.input_scaling!r}.")
    try:
        network = make_network(design_of(checkpoint.architecture))
        network.load_state_dict(checkpoint.weights)
    except (KeyError, TypeError, RuntimeError) as error:
        raise PrismlabError(f"The weights in {name} do not fit its architecture.") from error
    return network


def grow(network: Network, smaller: Network) -> None:
    """Take over the weights of `smaller`. Blocks that it lacks start as the identity."""
    if type(network) is not type(smaller):
        raise PrismlabError("lsst-u and the other LSST models cannot start from each other.")
    try:
        missing = network.load_state_dict(smaller.state_dict(), strict=False).missing_keys
    except RuntimeError as error:
        raise PrismlabError(
            f"Weights of {smaller.architecture} cannot start {network.architecture}. "
            "Only lsst-u carries over to another band count."
        ) from error
    for name, block in network.named_modules():
        if isinstance(block, LSSTB) and f"{name}.fuse.weight" in missing:
            nn.init.zeros_(block.fuse.weight)
