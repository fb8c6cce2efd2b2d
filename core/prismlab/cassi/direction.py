"""Which way along its axis a camera disperses.

Through a plain mask, the opposite way explains a snapshot just as well, with the bands reversed.
Only what spectra are usually like can tell the two apart.
"""

import math
from dataclasses import replace

import numpy as np
from torch import Tensor

from prismlab.cassi.methods import Method
from prismlab.cassi.mismatch import brightest_lines
from prismlab.cassi.operator import OPPOSITE, Operator
from prismlab.cassi.snapshot import Snapshots

GLANCE_PIXELS, STUDY_PIXELS = 20_000, 100_000
HIDDEN_SHARE, FEWEST_HIDDEN = 0.025, 200
# Most lamps and surfaces are brighter in red. This decides for scenes of one flat colour.
REDNESS_WEIGHT = 0.15
# A direction that predicts hidden pixels this much better is worth a warning.
CLEARLY_BETTER = 0.15
# A redness below this is rare in real scenes, and usual once their bands are reversed.
UNUSUAL = -0.15


def case_for_opposite(method: Method, snapshot: Snapshots) -> float:
    """Above 0 if the opposite direction is the likelier one, and near 0 if there is no telling."""
    stated, opposite = (_trial(method, s, STUDY_PIXELS) for s in (snapshot, _opposite(snapshot)))
    redder = opposite[1] - stated[1] if method.network else 0.0
    return stated[0] - opposite[0] + REDNESS_WEIGHT * redder


def wrong_direction(method: Method, snapshot: Snapshots, cube: Tensor) -> str | None:
    """Words for a cube that the opposite direction explains clearly better.

    The trial takes time, so a plain mask gets it only if a network's cube is unusually blue.
    """
    operator = snapshot.operator
    if operator.bands == 1 or snapshot.measurements.numel() * HIDDEN_SHARE < FEWEST_HIDDEN:
        return None
    is_plain = operator.mask.shape[-1] == 1
    if is_plain and not (method.network and _redness(cube, snapshot) < UNUSUAL):
        return None
    stated, opposite = (_trial(method, s, GLANCE_PIXELS) for s in (snapshot, _opposite(snapshot)))
    if stated[0] - opposite[0] < CLEARLY_BETTER:
        return None
    doubt = " Unless the scene is very blue, the bands are in reverse." if is_plain else ""
    return (
        f"The direction {OPPOSITE[operator.direction]} fits this measurement better than "
        f"{operator.direction}.{doubt}"
    )


def _opposite(snapshot: Snapshots) -> Snapshots:
    old = snapshot.operator
    turned = Operator(old.mask, old.bands, old.step, OPPOSITE[old.direction])
    return replace(snapshot, operator=turned)


def _trial(method: Method, snapshot: Snapshots, pixels: int) -> tuple[float, float]:
    """The log of the error in predicting pixels that are hidden, and the cube's redness."""
    lines = brightest_lines(snapshot.operator, snapshot.measurements[0], pixels)
    operator = snapshot.operator.with_mask(snapshot.operator.mask[lines])
    seen, trusted = snapshot.measurements[0][lines], snapshot.trusted[0][lines]
    hidden = trusted * seen.new_tensor(np.random.default_rng(0).random(seen.shape) < HIDDEN_SHARE)
    cube, projected = method.explain(
        Snapshots(operator, seen[None], snapshot.wavelengths, (trusted - hidden)[None])
    )
    error = float(((projected - seen) * hidden).abs().sum())
    return math.log(error + 1e-30), _redness(cube, snapshot)


def _redness(cube: Tensor, snapshot: Snapshots) -> float:
    """Where the light's mean wavelength lies, from -1 at the blue end to 1 at the red."""
    listed, spectrum = snapshot.wavelengths[0], cube[::4, ::4].mean((0, 1))
    towards_red = 2 * (listed - listed.min()) / (listed.max() - listed.min()) - 1
    return float(spectrum @ towards_red / spectrum.sum().clamp_min(1e-30))
