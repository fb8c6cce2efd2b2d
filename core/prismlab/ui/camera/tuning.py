"""Fine-tuning to a rig in the background, with its validation curve."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

from prismlab.cassi.fine_tune import check_method_name, fine_tune, run_so_far
from prismlab.cassi.trainer import Run
from prismlab.errors import PrismlabError
from prismlab.paths import data_folder
from prismlab.ui import figures
from prismlab.ui.camera.profiles import choose_profile
from prismlab.ui.frame import as_text
from prismlab.ui.jobs import Job, watch
from prismlab.ui.reading import FORMATS
from prismlab.ui.uploads import each_upload

REFRESH_SECONDS = 3


@dataclass
class Tuning:
    """`cubes` keeps the uploaded scenes on disk for as long as the job is remembered."""

    name: str
    job: Job[Run]
    cubes: tempfile.TemporaryDirectory[str]


def tuning_view() -> None:
    tuning: Tuning | None = st.session_state.get("tuning")
    if tuning and tuning.job.running:
        watch(tuning.job, "tuning")
        _live_curve(tuning.name)
        return
    _start_form()
    if tuning and tuning.job.cancelled:
        st.info("Cancelled. Start again under the same name to go on from the last score.")
    elif tuning:
        run = tuning.job.result()
        verdict = as_text(f"{tuning.name} is now in the method list: {run.verdict()}")
        is_better = run.start is None or (run.best_psnr or 0) > run.start["validation_psnr"]
        (st.success if is_better else st.warning)(verdict)
        _curve(run)


def _start_form() -> None:
    purpose = "Train a method further through your camera's own mask. It runs in the background."
    if (profile := choose_profile(purpose)) is None:
        return
    has_cave = (data_folder() / "cave").is_dir()
    scenes = each_upload(
        "Cubes to train on" + (" (optional: CAVE is used without them)" if has_cave else ""),
        f"Two or more, one file each; every eighth is held out for the score. {FORMATS}",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the new method", "my-camera", width=320).strip()
        minutes = st.number_input("Minutes", 0.1, 1440.0, 10.0, 1.0, "%g", width=140)
        is_asked = st.button("Start", type="primary", disabled=not (scenes or has_cave))
    if not is_asked:
        return
    check_method_name(name)
    cubes = tempfile.TemporaryDirectory()
    for scene in scenes:
        if Path(cubes.name, scene.name).exists():
            raise PrismlabError(f"Two of the cubes are called {scene.name}.")
        scene.write_to(Path(cubes.name))
    work = partial(fine_tune, profile, name, minutes, cubes.name if scenes else None)
    st.session_state["tuning"] = Tuning(name, Job(work), cubes)
    st.rerun()


@st.fragment(run_every=REFRESH_SECONDS)
def _live_curve(name: str) -> None:
    if run := run_so_far(name):
        _curve(run)
    else:
        st.caption("The curve begins with the first validation score.")


def _curve(run: Run) -> None:
    minutes = [entry["seconds"] / 60 for entry in run.history]
    psnr = [entry["validation_psnr"] for entry in run.history]
    figure = go.Figure(go.Scatter(x=minutes, y=psnr, line_color=figures.LINE_COLOURS[0]))
    if run.start:
        level, name = run.start["validation_psnr"], run.start["name"]
        figure.add_hline(level, line_dash="dot", annotation_text=name)
    figure.update_layout(
        height=figures.HEIGHT, xaxis_title="Training (minutes)", yaxis_title="Validation PSNR (dB)"
    )
    figures.show(
        figure.update_xaxes(rangemode="tozero"),
        "Held-out scenes, simulated through this rig",
        "Points above the dotted line beat the shipped weights; the best one is kept.",
        "tuning-curve",
    )
