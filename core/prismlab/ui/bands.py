"""The measurement, one band at a time, and every band at once."""

import streamlit as st

from prismlab import rendering
from prismlab.cube import Cube
from prismlab.ui import figures
from prismlab.ui.display import Display

VALUE = "Value"
GALLERY_COLUMNS = 7
GALLERY_SIDE = 200


def band_slider(display: Display, key: str) -> int:
    bands = display.result.bands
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


def measurement_view(display: Display) -> None:
    frame = display.result.measurement
    figures.show(
        figures.heat_map(frame, 0, rendering.white_level(frame), figures.GREY, VALUE),
        "Measurement",
        "What the camera saw: every band, masked, shifted and summed into one frame.",
        "measurement",
    )


@st.fragment
def band_view(display: Display) -> None:
    chart = st.container()
    band = band_slider(display, "band")
    with chart:
        figures.show(
            figures.heat_map(
                display.result.values[..., band], 0, display.white, figures.GREY, VALUE
            ),
            f"Reconstruction, {display.band_label(band)}",
            "Brighter is more light; the scale stays the same for every band.",
            "band",
        )


def gallery_view(display: Display) -> None:
    result = display.result
    factor = min(-(-max(result.values.shape[:2]) // GALLERY_SIDE), *result.values.shape[:2])
    small = Cube(result.values).binned(factor).values / display.white
    tints = rendering.band_tints(result.wavelengths, result.bands)
    for first in range(0, result.bands, GALLERY_COLUMNS):
        row = zip(st.columns(GALLERY_COLUMNS), range(first, result.bands), strict=False)
        for column, band in row:
            tinted = rendering.to_srgb(small[..., band, None].clip(0, 1) * tints[band])
            column.image(tinted, display.band_label(band), width="stretch", output_format="PNG")
    st.caption("Every band on one scale, in the colour of its light where that is visible.")
