"""A few numbers that say whether a mask is like the ones a network was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from prismlab.cassi.estimate import open_level

SAMPLE_SIDE = 256
# For each trait: how far past the trained range it may lie, and how to name it.
TRAITS = {
    "band_spread": (0.05, "its variation between bands"),
    "open_share": (0.1, "its open share"),
    "grain": (0.2, "its correlation between pixels two apart"),
}

TraitRanges = dict[str, list[float]]


@dataclass(frozen=True)
class MaskTraits:
    open_share: float
    grain: float
    band_spread: float

    @classmethod
    def of(cls, mask: Tensor) -> "MaskTraits":
        """Measured on the centre of a mask (H, W, 1 or bands)."""
        top, left = (max(0, length - SAMPLE_SIDE) // 2 for length in mask.shape[:2])
        centre = mask[top : top + SAMPLE_SIDE, left : left + SAMPLE_SIDE]
        pattern = centre.mean(-1, keepdim=True)
        centred = pattern - pattern.mean()
        lagged = torch.stack([(centred * centred.roll(2, axis)).mean() for axis in (0, 1)])
        return cls(
            open_share=float(pattern.mean() / open_level(pattern)),
            grain=float(lagged.abs().max() / centred.square().mean().clamp_min(1e-20)),
            band_spread=float((centre - pattern).norm() / centre.norm().clamp_min(1e-20)),
        )

    def outside(self, trained: TraitRanges) -> str | None:
        """Words for the first trait that lies outside the trained ranges."""
        for trait, (margin, words) in TRAITS.items():
            (low, high), value = trained[trait], getattr(self, trait)
            if not low - margin <= value <= high + margin:
                return f"{words} is {value:.2f}, against {low:.2f} to {high:.2f} in training"
        return None


def trait_ranges(masks: Sequence[MaskTraits]) -> TraitRanges:
    return {
        trait: [round(limit(getattr(mask, trait) for mask in masks), 3) for limit in (min, max)]
        for trait in TRAITS
    }
