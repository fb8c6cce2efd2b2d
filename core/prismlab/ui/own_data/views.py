"""The data before a selection, and the evidence after it."""

import json
from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from prismlab.bands.select import Selection, report
from prismlab.bands.select.camera import positions_of
from prismlab.bands.select.evidence import mean_spectra
from prismlab.bands.tasks import Classification, Task
from prismlab.cube import Array, size
from prismlab.ui.explorer import charts
from prismlab.ui.explorer.scenes import false_colour, split_map
from prismlab.ui.explorer.tables import show_table
from prismlab.ui.figures import LINE_COLOURS, picture, show, spectral_line
from prismlab.ui.frame import as_text, show_notes

DASHES = ("solid", "dash", "dot")
MOST_SPECTRA = len(LINE_COLOURS) * len(DASHES)
IMAGE_SIDE = 260


def describe(task: Task) -> None:
    if isinstance(task, Classification):
        shape = (
            f"{size(task.labels.shape)} pixels" if task.spatial else f"{len(task.labels)} spectra"
        )
        what = f"{shape}, {task.bands} bands and {len(task.class_names)} classes"
    else:
        what = f"scenes whose {task.bands} bands are to be restored from a few"
    sizes = "{train:,} for training, {val:,} for validation, {test:,} for test".format(**task.sizes)
    st.caption(as_text(f"{task.name}, {what}. Split {task.split_description}. {sizes}."))


def data_view(task: Task) -> None:
    show_notes(task.notes if isinstance(task, Classification) else ())
    positions = positions_of(task)
    if not isinstance(task, Classification) or task.spatial:
        left, right = st.columns(2)
        scene = task.cube.values if isinstance(task, Classification) else task.train[0]
        spread = np.argsort(positions)[np.array([1, 2, 4]) * task.bands // 8]
        with left:
            pixels = false_colour(scene, tuple(spread), positions)
            caption = "False colour, from three bands spread over the spectrum."
            show(picture(pixels, side=IMAGE_SIDE), "The scene", caption, "own-scene")
        if isinstance(task, Classification):
            with right:
                caption = "Orange trains, blue chooses the bands, and green tests them."
                show(picture(split_map(task), side=IMAGE_SIDE), "The split", caption, "own-parts")
    chart = _spectra_chart(positions, mean_spectra(task), task.wavelengths is not None)
    show(chart, "Mean spectra", "Bands help where these curves lie apart.", "own-spectra")


def selection_view(found: Selection) -> None:
    st.subheader(report.headline(found), anchor=False)
    baselines = {report.BASELINE_NAMES[name]: each for name, each in found.baselines.items()}
    first, *others = st.columns(1 + len(baselines))
    first.metric(f"Chosen: test {found.metric}", f"{found.test:.2f}")
    for column, (name, baseline) in zip(others, baselines.items(), strict=True):
        column.metric(name, f"{baseline.test:.2f}")
    sections = report.sections(found)
    st.caption(sections["baselines"].caption)
    show_notes(found.notes)
    spectra, by_k, drift = _charts(found)
    show(
        spectra,
        "The filters",
        "Each shaded strip is a filter, over the mean spectra.",
        "own-filters",
    )
    for column, name, chart in zip(st.columns(2), ("by_k", "drift"), (by_k, drift), strict=True):
        with column:
            show(chart, sections[name].title, sections[name].caption, f"own-{name}-chart")
    for name, title in (("alternatives", None), ("by_k", "The best centres for each K")):
        section = sections[name]
        st.markdown(f"**{title or section.title}**")
        if section.rows:
            show_table([dict(zip(section.header, row, strict=True)) for row in section.rows])
        if not title:
            st.caption(section.caption)
    with st.container(horizontal=True):
        files = (
            ("Report (HTML)", partial(_html, found), "selection.html", "text/html"),
            ("Figures (JSON)", json.dumps(found.as_dict()), "selection.json", "application/json"),
        )
        for label, content, name, mime in files:
            st.download_button(
                label, content, name, mime, on_click="ignore", icon=":material/download:"
            )


def _html(found: Selection) -> str:
    figures = [
        chart.update_layout(template="plotly_white").to_html(
            full_html=False, include_plotlyjs=not index
        )
        for index, chart in enumerate(_charts(found))
    ]
    return report.as_html(found, figures)


def _charts(found: Selection) -> tuple[go.Figure, go.Figure, go.Figure]:
    spectra = _spectra_chart(found.positions, found.mean_spectra, found.wavelengths_nm is not None)
    half_width = max(found.settings["fwhm"], np.ptp(found.positions) / 200) / 2
    for centre in found.positions[list(found.bands)]:
        spectra.add_vrect(
            centre - half_width, centre + half_width, fillcolor=charts.FAINT, line_width=0
        )
        spectra.add_annotation(
            x=centre,
            y=1,
            yref="paper",
            xanchor="right",
            yanchor="top",
            text=f"{centre:.0f}",
            textangle=-90,
            showarrow=False,
        )
    return spectra, _by_k_chart(found), _drift_chart(found)


def _spectra_chart(positions: Array, spectra: dict[str, Array], in_nm: bool) -> go.Figure:
    traces = [
        {**spectral_line(positions, values), "name": name, "mode": "lines", "line": _line(index)}
        for index, (name, values) in enumerate(list(spectra.items())[:MOST_SPECTRA])
    ]
    axis = "Wavelength (nm)" if in_nm else "Band index"
    legend = {"font": {"size": 11}, "tracegroupgap": 0}
    return charts.plot(traces, axis, "Mean value (the data's units)", 400, legend=legend)


def _by_k_chart(found: Selection) -> go.Figure:
    counts = [len(pick.bands) for pick in found.by_k]
    lines = {
        "Test": ([pick.test for pick in found.by_k], _line(0)),
        "Validation": ([pick.validation for pick in found.by_k], _line(1) | {"dash": "dot"}),
    }
    if everything := found.baselines.get("all_bands"):
        lines["All bands, test"] = [everything.test] * len(counts), {"color": charts.MUTED}
    traces = [
        {"x": counts, "y": y, "name": name, "line": line} for name, (y, line) in lines.items()
    ]
    return charts.plot(traces, "Number of filters, K", found.metric, xaxis={"dtick": 1})


def _drift_chart(found: Selection) -> go.Figure:
    traces = []
    for index, band in enumerate(found.bands):
        points = [(0.0, 0.0), *((d.shift, d.loss) for d in found.drift if d.band == band)]
        shifts, losses = zip(*sorted(points), strict=True)
        name = f"{found.positions[band]:.0f} nm" if found.wavelengths_nm else f"Band {band}"
        traces.append({"x": shifts, "y": losses, "name": name, "line": _line(index)})
    return charts.plot(traces, f"Shift ({found.unit})", f"Loss in test {found.metric}")


def _line(index: int) -> dict[str, object]:
    lap, colour = divmod(index, len(LINE_COLOURS))
    return {"color": LINE_COLOURS[colour], "dash": DASHES[lap % len(DASHES)], "width": 1.5}
