"""Figures that several explorer pages draw."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go

from prismlab.bands.landscape import band_use
from prismlab.bands.rows import TaskFacts
from prismlab.bands.scores import Scores
from prismlab.cube import Array
from prismlab.ui.explorer import words
from prismlab.ui.figures import HEIGHT, LINE_COLOURS, spectral_line

BLUE, ORANGE, GREEN, PINK, SKY, RED = LINE_COLOURS
# Both show on the light theme and on the dark.
MUTED, FAINT = "rgb(138,138,160)", "rgba(138,138,160,0.35)"
# One for each band of a pick. Orange is the Oracle's.
SLOTS = (BLUE, GREEN, PINK, SKY, RED, MUTED)
SCORE_SCALE = "viridis"
Trace = dict[str, Any]
Rows = Array | slice
ALL = slice(None)


def plot(traces: list[Trace], x: str, y: str, height: int = HEIGHT, **layout: Any) -> go.Figure:
    """Titles and names may be a user's, so they are escaped: Plotly would draw links in them."""
    for trace in traces:
        trace["showlegend"] = trace.get("showlegend", "name" in trace)
        trace["name"] = plain(trace.get("name", ""))
    for name, title in (("xaxis", x), ("yaxis", y)):
        layout[name] = {"title": {"text": plain(title)}, "zeroline": False} | layout.get(name, {})
    legend = {"orientation": "h", "y": 1.01, "yanchor": "bottom", "itemsizing": "constant"}
    return go.Figure(traces, {"height": height, "legend": legend} | layout)


def plain(text: str) -> str:
    return html.escape(text, quote=False)


def cloud(scores: Scores, x: Array, y: Array, rows: Rows = ALL, **style: Any) -> Trace:
    """A WebGL point for each of these rows of `scores`; hovering names its bands."""
    usual = {"size": 4, "color": FAINT} if len(scores) > 2000 else {"size": 7, "color": MUTED}
    marker = usual | style.pop("marker", {})
    return {
        "type": "scattergl",
        "mode": "markers",
        "x": x[rows].astype(np.float32),
        "y": y[rows].astype(np.float32),
        "marker": marker,
        **hover(scores, rows, "%{x:.4~g}, %{y:.4~g}"),
        **style,
    }


def hover(scores: Scores, rows: Rows, figures: str) -> Trace:
    """Numbers and a template, as 20,000 strings would be slow to make and to send."""
    bands, wavelengths = scores.bands[rows], scores.facts.wavelengths
    columns = [bands] if wavelengths is None else [bands, wavelengths[bands].round()]
    cells = [f"%{{customdata[{column}]}}" for column in range(len(columns) * scores.k)]
    nm = f" ({', '.join(cells[scores.k :])} nm)" if wavelengths is not None else ""
    return {
        "customdata": np.hstack(columns).astype(np.int64),
        "hovertemplate": f"Bands {', '.join(cells[: scores.k])}{nm}<br>{figures}<extra></extra>",
    }


def mark(x: float, y: float, name: str, colour: str, symbol: str = "star") -> Trace:
    """One point that stands out. It is WebGL too, or it would be drawn under the cloud."""
    outline = {"color": "white", "width": 1.5}
    return {
        "type": "scattergl",
        "mode": "markers",
        "x": [x],
        "y": [y],
        "name": name,
        "marker": {"size": 16, "color": colour, "symbol": symbol, "line": outline},
        "hoverinfo": "name+x+y",
    }


def colour_bar(title: str) -> Trace:
    return {"title": {"text": title, "side": "right"}, "thickness": 10, "outlinewidth": 0}


def by_score(facts: TaskFacts, scores: Array) -> Trace:
    """Marker colours. The worst 2% share one, so that they do not flatten the rest."""
    return {
        "color": scores.astype(np.float32),
        "cmin": float(np.percentile(scores, 2)),
        "cmax": float(scores.max()),
        "colorscale": SCORE_SCALE,
        "colorbar": colour_bar(words.score_title(facts)),
    }


def along_spectrum(facts: TaskFacts, values: Array, **style: Any) -> Trace:
    """A line by wavelength, broken where bands were removed."""
    line = spectral_line(words.positions(facts), values)
    return {"type": "scatter", "mode": "lines", **line, **style}


def band_use_chart(facts: TaskFacts, groups: dict[str, tuple[Array, str]]) -> go.Figure:
    """For each name, its combinations and colour: bars of band use over the mean spectrum.

    A second group hangs down from the axis.
    """
    places, count = words.positions(facts), len(facts.entropy)
    spectrum = along_spectrum(
        facts, facts.mean_spectrum, name="Mean spectrum", yaxis="y2", hoverinfo="skip"
    )
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": places,
            "y": use,
            "base": -use if index else 0,
            "customdata": use,
            "width": 0.9 * float(np.median(np.diff(np.sort(places)))),
            "marker": {"color": colour},
            "hovertext": [words.band(facts, band) for band in range(count)],
            "hovertemplate": "Band %{hovertext}: %{customdata:.1f}%<extra></extra>",
        }
        for index, (name, (bands, colour)) in enumerate(groups.items())
        for use in [100 * band_use(bands, count)]
    ]
    right = {"overlaying": "y", "side": "right", "showgrid": False, "zeroline": False}
    return plot(
        [*bars, spectrum | {"line": {"color": MUTED, "width": 1.5}}],
        words.position_title(facts),
        "Combinations with the band (%)",
        barmode="overlay",
        yaxis={"labelalias": {f"\N{MINUS SIGN}{tick}": str(tick) for tick in range(1, 101)}},
        yaxis2=right
        | {
            "title": {"text": "Mean value (data's units)"},
            "rangemode": "tozero",
            "tickmode": "auto",
        },
    )


def predicted_against_measured(scores: Scores, predicted: Array, marks: list[Trace]) -> go.Figure:
    points = cloud(scores, predicted, scores.test)
    return plot([points, *marks], "SCOS's score (its own scale)", words.score_title(scores.facts))
