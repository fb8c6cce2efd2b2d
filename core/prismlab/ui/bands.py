"""A cube one band at a time, and every band at once."""

from typing import Any

import streamlit as st

from prismlab import rendering
from prismlab.cube import Cube
from prismlab.ui import figures
from prismlab.ui.display import Display

VALUE = "Value"
GALLERY_COLUMNS, GALLERY_BANDS, GALLERY_SIDE = 7, 56, 200


def band_slider(display: Display, key: str) -> int:
    bands = display.cube.bands
    if bands == 1:
        return 0
    return st.select_slider(
        "Band",
        range(bands),
        bands // 2,
        format_func=display.band_label,
        key=f"{key}-{bands}",
        persist_state="session",
    )


@st.fragment
def band_view(display: Display, title: str) -> None:
    chart = st.container()
    band = band_slider(display, "band")
    image, scale = display.cube.values[..., band], display.band_range(band)
    grey = figures.STRETCHED_GREY if display.stretch else figures.GREY
    with chart:
        figures.show(
            figures.heat_map(image, *scale, grey, VALUE),
            f"{title}, {display.band_label(band)}",
            "Brighter is more light; "
            + ("each band has its own scale." if display.stretch else "all bands share the scale."),
            "band",
        )


def gallery_view(display: Display) -> None:
    cube = display.cube
    every = -(-cube.bands // GALLERY_BANDS)
    shown, stride = range(0, cube.bands, every), figures.sent_stride(cube.values.shape)
    values = cube.values[::stride, ::stride, ::every]
    factor = min(-(-max(values.shape[:2]) // GALLERY_SIDE), *values.shape[:2])
    small = Cube(values).binned(factor).values
    tints = rendering.band_tints(cube.wavelengths, cube.bands)
    for first in range(0, len(shown), GALLERY_COLUMNS):
        for column, band in zip(st.columns(GALLERY_COLUMNS), shown[first:], strict=False):
            low, high = display.band_range(band)
            levels = ((small[..., band // every, None] - low) / (high - low)).clip(0, 1)
            light = rendering.evenly_bright(levels) if display.stretch else levels
            tinted = rendering.to_srgb(light * tints[band])
            column.image(tinted, display.band_label(band), width="stretch", output_format="PNG")
    which = "Every band" if every == 1 else f"One band in {every}"
    scale = ", each on its own scale" if display.stretch else " on one scale"
    st.caption(f"{which}{scale}, in the colour of its light where that is visible.")


def spread_view(display: Display) -> None:
    """The spectra of the whole scene at a glance."""
    pixels = rendering.sampled(display.cube.values, 64).reshape(-1, display.cube.bands)
    low, median, high = rendering.percentiles(pixels, (5, 50, 95), axis=0)
    edge: dict[str, Any] = {"mode": "lines", "line_width": 0, "showlegend": False}
    middle: dict[str, Any] = {
        "mode": "lines" if len(median) > 1 else "markers",
        "showlegend": False,
    }
    lines = [
        (low, edge | {"name": "5%"}),
        (high, edge | {"name": "95%"}),
        (median, middle | {"name": "median", "line_color": figures.LINE_COLOURS[0]}),
    ]
    shade = figures.shade(display.band_axis[0], low, high, "rgba(86,180,233,0.25)")
    figures.show(
        figures.curves(display.band_axis, display.unit, lines).add_trace(shade),
        "Spectra of the whole scene",
        "The line is the median pixel, and nine pixels in ten lie within the shade.",
        "spread",
    )
