"""What the views draw from a reconstruction, each worked out once."""

from functools import cached_property

import numpy as np

from prismlab import metrics, rendering
from prismlab.cassi.reconstruct import Reconstruction
from prismlab.cube import Array, Cube


class Display:
    def __init__(self, result: Reconstruction) -> None:
        self.result = result
        self.truth = None if result.truth is None else Cube(result.truth, result.wavelengths)

    def band_label(self, band: int) -> str:
        wavelengths = self.result.wavelengths
        return f"band {band}" + ("" if wavelengths is None else f" · {wavelengths[band]:.1f} nm")

    @cached_property
    def band_axis(self) -> tuple[Array, str]:
        """Positions of the bands along a chart's axis, and its title."""
        if self.result.wavelengths is None:
            return np.arange(self.result.bands), "Band index"
        return self.result.wavelengths, "Wavelength (nm)"

    @cached_property
    def colour_title(self) -> str:
        is_true = rendering.has_true_colour(self.result.wavelengths)
        return "True colour" if is_true else "False colour (last, middle and first band)"

    @cached_property
    def white(self) -> float:
        """The top of the scale for every picture of the cube or its truth."""
        return rendering.white_level((self.truth or self.result).values)

    @cached_property
    def colour(self) -> Array:
        return self.colour_of(self.result)

    def colour_of(self, cube: Cube) -> Array:
        return rendering.to_srgb(rendering.linear_colour(cube) / self.white)

    @cached_property
    def scores(self) -> metrics.Scores | None:
        return self.result.scores()

    @cached_property
    def eight_bit_scores(self) -> metrics.Scores | None:
        return self.result.scores("8-bit")

    @cached_property
    def band_correlation(self) -> Array:
        return metrics.correlation_matrix(self.result.values)

    @cached_property
    def errors(self) -> "Errors | None":
        if self.truth is None:
            return None
        return Errors(self.result.values, self.truth.values, self.result.peak)


class Errors:
    """An estimate against its truth. As in the scores, the estimate is clipped to the peak."""

    def __init__(self, estimate: Array, truth: Array, peak: float) -> None:
        estimate = estimate.clip(0, peak)
        self.truth = truth
        self.absolute = np.abs(estimate - truth)
        self.overall = self.absolute.mean(-1)
        self.top = rendering.white_level(self.absolute)
        self.sam = metrics.sam_map(estimate, truth)
        self.psnr_by_band = metrics.psnr_by_band(estimate / peak, truth / peak)

    @cached_property
    def truth_band_correlation(self) -> Array:
        return metrics.correlation_matrix(self.truth)
