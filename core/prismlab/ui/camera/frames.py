"""Reconstructing a folder of frames through a saved profile."""

import io
import math
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from prismlab.cassi.catalogue import method_label, method_names
from prismlab.cassi.profile import RigProfile
from prismlab.cassi.reconstruct import reconstruct
from prismlab.data.read import read_array
from prismlab.errors import PrismlabError
from prismlab.ui.camera.profiles import choose_profile
from prismlab.ui.exports import cube_file
from prismlab.ui.turns import TURN
from prismlab.ui.uploads import Upload, each_upload

# The cubes of one download are held in memory: 1 GB of float32.
MAX_VALUES = 2**28


def frames_view() -> None:
    purpose = "Reconstruct many snapshots of one camera, and download their cubes together."
    if (profile := choose_profile(purpose)) is None:
        return
    frames = each_upload("Frames", "One file a frame. Select all the files of a folder.")
    method = st.selectbox("Method", method_names(), format_func=method_label, width=320)
    most = MAX_VALUES // (math.prod(profile.mask.shape[:2]) * profile.bands)
    if len(frames) > most:
        raise PrismlabError(
            f"The page takes {most} frames of this camera at once. For more, run "
            "prismlab reconstruct FOLDER --rig NAME -o OUT."
        )
    if st.button("Reconstruct all", type="primary", disabled=not frames):
        st.session_state["frames-done"] = _reconstruct_all(frames, profile, method)
    if done := st.session_state.get("frames-done"):
        table, archive = done
        percent = st.column_config.NumberColumn(format="percent")
        st.dataframe(table, hide_index=True, column_config={"Residual": percent}, placeholder="")
        st.download_button(
            "Cubes (.zip of .npz)",
            archive,
            "cubes.zip",
            on_click="ignore",
            icon=":material/download:",
        )


def _reconstruct_all(
    frames: list[Upload], profile: RigProfile, method: str
) -> tuple[pd.DataFrame, bytes]:
    rows: list[dict[str, Any]] = []
    buffer, bar = io.BytesIO(), st.progress(0.0)
    with zipfile.ZipFile(buffer, "w") as archive:
        for index, frame in enumerate(frames):
            bar.progress(index / len(frames), f"Frame {index + 1} of {len(frames)}")
            row: dict[str, Any] = {"Frame": frame.name, "Method": None, "Residual": None}
            try:
                if (target := f"{Path(frame.name).stem}.npz") in archive.namelist():
                    raise PrismlabError(f"An earlier frame has taken the name {target}.")
                with TURN:
                    cube = reconstruct(
                        frame.read_once(lambda path: read_array(path, "measurement")),
                        profile,
                        method,
                    )
                archive.writestr(target, cube_file(cube, ".npz"))
                row |= {"Method": cube.method, "Residual": cube.residual}
                rows.append(row | {"Notes": " ".join(cube.notes)})
            except PrismlabError as error:
                rows.append(row | {"Notes": f"Not reconstructed: {error}"})
    bar.empty()
    return pd.DataFrame(rows), buffer.getvalue()
