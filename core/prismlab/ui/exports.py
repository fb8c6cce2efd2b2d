"""Downloads. A file is only made when its button is pressed."""

import io
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import streamlit as st

from prismlab.cube import Cube
from prismlab.data.write import write_cube
from prismlab.ui.display import Display
from prismlab.ui.snapshot import Snapshot
from prismlab.ui.spectra import curves_button

FORMATS = {"NumPy (.npz)": ".npz", "MATLAB (.mat)": ".mat", "ENVI (.zip)": ".hdr", "TIFF": ".tif"}


def downloads_view(snapshot: Snapshot, display: Display) -> None:
    result = display.result
    with st.container(horizontal=True):
        for label, suffix in FORMATS.items():
            st.download_button(
                label,
                partial(cube_file, result, suffix),
                f"{snapshot.name}-{result.method}{'.zip' if suffix == '.hdr' else suffix}",
                "application/octet-stream",
                on_click="ignore",
                icon=":material/download:",
            )
        curves_button(snapshot, display, "curves-in-downloads")
    st.caption(
        "The cube is float32, in the units of the measurement. NumPy and MATLAB files hold `cube` "
        "(height, width, bands) and `wavelengths` (nm); ENVI has the wavelengths in its header, "
        "and TIFF in its description, with one page a band."
    )


def cube_file(cube: Cube, suffix: str) -> bytes:
    """The file's bytes, or for ENVI a zip of the header and the data."""
    with tempfile.TemporaryDirectory() as folder:
        write_cube(cube, Path(folder, f"cube{suffix}"))
        written = sorted(Path(folder).iterdir())
        if len(written) == 1:
            return written[0].read_bytes()
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path in written:
                archive.write(path, path.name)
        return buffer.getvalue()
