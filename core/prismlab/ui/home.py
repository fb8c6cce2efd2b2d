"""The picture on the home page. It needs no torch, so the page opens at once."""

import streamlit as st

from prismlab import rendering
from prismlab.cube import Array
from prismlab.data.samples import SAMPLES

SAMPLE = "Astronaut"
BANDS = (1, 9, 16, 21, 26)


def sample_strip() -> None:
    pictures = _pictures()
    for column, (caption, picture) in zip(st.columns(len(pictures)), pictures.items(), strict=True):
        column.image(picture, caption, width="stretch")
    st.caption(
        "A cube holds one picture for each wavelength; here are five of 28. "
        f"Synthetic sample. {SAMPLES[SAMPLE].description}"
    )


@st.cache_resource(show_spinner=False)
def _pictures() -> dict[str, Array]:
    cube = SAMPLES[SAMPLE].make().binned(2)
    assert cube.wavelengths is not None
    tints = rendering.band_tints(cube.wavelengths, cube.bands)
    linear = {"True colour": rendering.linear_colour(cube)}
    for band in BANDS:
        linear[f"{cube.wavelengths[band]:.0f} nm"] = cube.values[..., band, None] * tints[band]
    return {caption: rendering.to_srgb(image) for caption, image in linear.items()}
