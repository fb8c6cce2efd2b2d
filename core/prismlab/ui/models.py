"""The shipped methods side by side, from stored `prismlab evaluate` runs."""

from collections import defaultdict
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from prismlab.cassi.catalogue import Evaluation, shipped_checkpoints
from prismlab.ui import figures

PROTOCOL = "The quality protocol"
CASES = {
    PROTOCOL: "quality_protocol",
    "An unseen binary mask": "random_binary_mask",
    "11-bit shot noise": "shot_noise_11_bit",
}
COSTS = {"Time (s)": ".2f", "Multiply-adds (G)": ".1f", "Parameters (M)": ".2f"}
MEASURES = {"PSNR (dB)": "psnr", "SSIM": "ssim", "SAM (°)": "sam"}
_DECIMALS = {"PSNR (dB)": ".2f", "SSIM": ".3f", "SAM (°)": ".1f", "Validation PSNR (dB)": ".2f"}


def choose_case() -> str:
    return CASES[st.segmented_control("Case", list(CASES), default=PROTOCOL, required=True)]


def overview(runs: dict[str, Evaluation]) -> pd.DataFrame:
    rows = [_row(name, run) for name, run in runs.items()]
    return pd.DataFrame(rows).sort_values("PSNR (dB)", ascending=False, ignore_index=True)


def show_table(table: pd.DataFrame) -> None:
    formats = {
        column: st.column_config.NumberColumn(format=f"%{style}")
        for column, style in (COSTS | _DECIMALS).items()
    }
    st.dataframe(table, hide_index=True, column_config=formats, placeholder="")


@st.fragment
def accuracy_against_cost(table: pd.DataFrame, hardware: str) -> None:
    cost = st.segmented_control("Cost", list(COSTS), default="Time (s)", required=True)
    known = table.dropna(subset=cost)
    points = go.Scatter(
        x=known[cost],
        y=known["PSNR (dB)"],
        text=known["Method"],
        mode="markers+text",
        textposition="top center",
        marker={"size": 12, "color": [_colour(name, table) for name in known["Method"]]},
        cliponaxis=False,
    )
    figure = go.Figure(points).update_layout(
        height=figures.HEIGHT, xaxis_title=cost, yaxis_title="PSNR (dB)", xaxis_rangemode="tozero"
    )
    how_to_read = f"Up and to the left is better. Costs are for one 256×256×28 cube, on {hardware}."
    figures.show(figure, "Accuracy against cost", how_to_read, "accuracy-against-cost")


@st.fragment
def by_scene(runs: dict[str, Evaluation], table: pd.DataFrame) -> None:
    measure = st.segmented_control("Measure", list(MEASURES), default="PSNR (dB)", required=True)
    figure = go.Figure()
    for name in table["Method"]:
        scenes = runs[name]["scenes"]
        figure.add_scatter(
            x=[scene[MEASURES[measure]] for scene in scenes],
            y=[scene["scene"].replace("_", " ") for scene in scenes],
            name=name,
            mode="markers",
            marker={"size": 10, "color": _colour(name, table)},
        )
    figure.update_layout(
        height=figures.HEIGHT,
        xaxis_title=measure,
        yaxis={"autorange": "reversed", "showgrid": True},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
    )
    side = "left" if measure.startswith("SAM") else "right"
    figures.show(
        figure, "By scene", f"Each row is a test scene; further {side} is better.", "scenes"
    )


def ablation_view(runs: dict[str, Evaluation]) -> None:
    table = overview(runs).rename(columns={"Method": "Variant"})
    columns = ["Variant", *MEASURES, "Parameters (M)", "Multiply-adds (G)", "Steps", "Training"]
    st.subheader("What each branch of the block adds", anchor=False)
    show_table(table[columns])
    st.caption(
        "Our short version of the LSST paper's Table III: LSST-S from scratch, for equal time and "
        "with one seed. Lighter variants take more steps, so this says nothing of full training."
    )


def _row(name: str, run: Evaluation) -> dict[str, Any]:
    training = run["training"] or {}
    return {
        "Method": name,
        **{label: run[key] for label, key in MEASURES.items()},
        "Time (s)": run["seconds"],
        "Multiply-adds (G)": run["multiply_adds"] and run["multiply_adds"] / 1e9,
        "Parameters (M)": run["parameters"] and run["parameters"] / 1e6,
        "Steps": training.get("steps"),
        "Validation PSNR (dB)": training.get("validation_psnr"),
        "Training": _training_cost(training | {"name": name}) if training else "none",
    }


def _training_cost(training: dict[str, Any]) -> str:
    """Time on each kind of hardware, over all runs and workers, back to other shipped weights."""
    others = shipped_checkpoints().keys() - {training["name"]}
    seconds: defaultdict[str, float] = defaultdict(float)
    run = training
    while run and run["name"] not in others:
        seconds[run["hardware"]] += run["seconds"] * (run.get("workers") or 1)
        run = run["start"]
    parts = [f"{_length(time)} on {hardware}" for hardware, time in reversed(seconds.items())]
    return ", then ".join([run["name"], *parts] if run else parts)


def _length(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _colour(name: str, table: pd.DataFrame) -> str:
    return figures.LINE_COLOURS[sorted(table["Method"]).index(name) % len(figures.LINE_COLOURS)]
