import streamlit as st

from prismlab.ui.frame import RECONSTRUCT_PAGE, start_page
from prismlab.ui.home import sample_strip

start_page("Prismlab")
st.markdown(
    "A CASSI camera folds a whole spectral cube into one coded snapshot. Prismlab unfolds it with "
    "LSST, a small spectral transformer, and shows how far the result can be trusted."
)
if st.button("Reconstruct a snapshot", type="primary", icon=":material/arrow_forward:"):
    st.switch_page(RECONSTRUCT_PAGE)

sample_strip()

for column, (title, text) in zip(
    st.columns(3, border=True),
    {
        "Bring a snapshot and its mask": "As NumPy, MATLAB, TIFF or ENVI files. "
        "No camera at hand? Start from a sample, a public capture, or a cube to simulate.",
        "See every band and spectrum": "Slide through the bands, click a pixel for its curve, "
        "and download the cube with its wavelengths.",
        "Know how good it is": "With a ground truth you get error maps, PSNR, SSIM and SAM. "
        "Without one you get the re-projection residual, and no invented score.",
    }.items(),
    strict=True,
):
    column.markdown(f"**{title}**\n\n{text}")
