"""The finished words and colours that scripts show, packed small enough for an attribute."""

import base64
import gzip
import json
from itertools import chain, product

from reportgen.document.blocks import Explorer, Heatmap, HeatmapView, Slider
from reportgen.render.colours import colour_name, heat_class, key_sentence
from reportgen.render.escaping import printable


def _packed(data: object) -> str:
    """report.js undoes this."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()


def slider_data(slider: Slider) -> str:
    """Each frame's texts in the order of the page, with the heatmap that follows the slider if there is one."""
    frames: list[dict[str, object]] = [
        {
            "position": printable(frame.position),
            "texts": list(
                map(printable, [*(() if slider.matrices else frame.counts), *chain(*frame.stats), frame.sentence])
            ),
        }
        for frame in slider.frames
    ]
    for frame, heatmap in zip(frames, slider.matrices() if slider.matrices else (), strict=False):
        frame |= {"caption": printable(heatmap.caption), "views": [_view(heatmap, view) for view in heatmap.views]}
    return _packed(frames)


def _view(heatmap: Heatmap, view: HeatmapView) -> dict[str, object]:
    """Texts are in the order of the page, each row followed by its margin."""
    rows = ([*row, margin] for row, margin in zip(view.cells, view.row_margin, strict=True))
    places = product(range(len(view.cells)), range(len(heatmap.labels)))
    return {
        "texts": [*chain(*rows), *view.column_margin, view.corner],
        "colours": [heat_class(heatmap, view, row, column) for row, column in places],
        "key": key_sentence(heatmap, view),
    }


def explorer_data(explorer: Explorer) -> str:
    levels = [
        vars(level)
        | {
            "entries": [vars(entry) | {"name": printable(entry.name)} for entry in level.entries],
            "cells": [
                (row, column, colour_name(explorer.scheme, shade, abs(row - column)), *texts)
                for row, column, shade, *texts in level.cells
            ],
        }
        for level in explorer.levels()
    ]
    return _packed(levels)
