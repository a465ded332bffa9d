"""The matrix of a multiclass task or a regression, its ranked errors, and each class or label by itself."""

from collections.abc import Iterator, Sequence
from functools import partial

from reportgen import words
from reportgen.document import binary, curves, matrices, selection
from reportgen.document.blocks import Block, Cell, Column, Export, Gallery, Prose, Table
from reportgen.document.examples import example_place
from reportgen.document.explorer import explorer
from reportgen.document.page import (
    DatasetPage,
    count_cell,
    fold,
    share_cell,
    threshold_cell,
    value_cell,
)
from reportgen.results import Value, View

_MOST_CLASSES = 50
_MOST_OVERLAID = 8
_MOST_LABEL_MATRICES = 12
_MOST_RANKED = 10  # or all of them, where the matrix is too large to show
_PER_CLASS = ("recall", "precision", "f1", "specificity", "roc_auc")
_PER_LABEL = ("recall", "precision", "f1", "roc_auc")
_VALUE_HEADER = ("metric", "value", "low", "high", "method", "reason")

KeyedMetrics = Sequence[tuple[Sequence[str], dict[str, Value]]]


def export_metrics(name: str, key_header: Sequence[str], metrics: KeyedMetrics) -> Export:
    """Every metric of every class or group, a row for each."""
    return Export(name, (*key_header, *_VALUE_HEADER), partial(_metric_rows, metrics))


def _metric_rows(metrics: KeyedMetrics) -> Iterator[Sequence[str | float | None]]:
    for keys, values in metrics:
        for name, v in values.items():
            yield *keys, name, v["value"], v.get("low"), v.get("high"), v.get("method"), v.get("reason")


def matrix_blocks(page: DatasetPage, model: str, view: View) -> list[Block]:
    """The matrix as far as a page can hold it, and its worst cell in words."""
    data, focus = view["matrix"], view["focus"]
    name, blocks = page.unique_name("matrix", model=model), list[Block]()
    suffix = page.caption_suffix(model)
    caption = f"The {page.wording.matrix_title}{suffix}. The diagonal holds {matrices.on_diagonal(data)} of the rows."
    is_cut = len(focus) < len(data["labels"])
    if is_cut:
        blocks.append(explorer(page, model, view, [matrices.overview_image(page, model, view)]))
        caption = f"{len(focus)} classes with the most frequent confusions{suffix}, cut from the whole matrix."
    if focus:
        caption += " Classes that are taken for each other stand side by side." * ("families" in view)
        heatmap = matrices.heatmap(page, view, caption, name, tags={}, model=page.model_tag(model))
        blocks += fold("The most confused classes, as one matrix", [heatmap]) if is_cut else [heatmap]
    if "levels" in view and not is_cut:
        blocks += fold("Explore the classes by their groups", [explorer(page, model, view, [])])
    blocks.append(matrices.export(name, (), [((), data)]))
    if not view["ranked"]:
        return [*blocks, Prose("Every row is on the diagonal.")]
    counts = matrices.counts_of(data, view["ranked"])
    reading = matrices.reading(page, view["ranked"][0], counts[0], sum(data["truth_totals"]))
    table = fold(page.wording.worst_cells, [_ranked(page, model, view, counts)])
    return [*blocks, Prose(f"{page.wording.worst_cell}: {reading}"), *table]


def _ranked(page: DatasetPage, model: str, view: View, counts: list[float]) -> Table:
    columns = [
        Column("Truth"),
        Column("Predicted"),
        Column(page.count_title, "number"),
        Column("Share of rows with that truth", "estimate"),
        Column("Share of rows with that prediction", "estimate"),
    ]
    rows = [
        [
            Cell(c["truth"]),
            Cell(c["predicted"]),
            count_cell(n),
            share_cell(c["given_truth"]),
            share_cell(c["given_predicted"]),
        ]
        for c, n in zip(view["ranked"], counts, strict=True)
    ]
    if examples := [example for cell in view["ranked"] for example in cell["examples"]]:
        shown = list(examples[0]["shown"])
        columns += map(Column, ["Example row", *shown])
        for row, cell in zip(rows, view["ranked"], strict=True):
            texts = [
                text for each in cell["examples"][:1] for text in (example_place(page, each), *each["shown"].values())
            ]
            row += map(Cell, texts or [""] * (1 + len(shown)))
    name = page.unique_name(page.wording.worst_cells_name, model=model)
    kept = rows[:_MOST_RANKED] if len(view["focus"]) == len(view["matrix"]["labels"]) else rows
    return Table(
        name, f"{page.wording.worst_cells}{page.caption_suffix(model)}, with {page.level} intervals.", columns, kept
    )


def matrix_section(page: DatasetPage) -> list[Block]:
    return page.section("Confusion matrix", page.for_each_model(matrix_blocks))


def classes_section(page: DatasetPage) -> list[Block]:
    kept, which = selection.poorest([view["classes"] for view in page.views.values()], _PER_CLASS, _MOST_CLASSES)
    return page.section("Each class against the rest", page.for_each_model(partial(_classes, kept=kept, which=which)))


def _classes(page: DatasetPage, model: str, view: View, kept: set[str], which: str) -> list[Block]:
    data, classes = view["matrix"], view["classes"]
    totals = dict(zip(data["labels"], zip(data["truth_totals"], data["predicted_totals"], strict=True), strict=True))
    labels = [label for label in data["labels"] if label in kept]
    caption = f"Each class{page.caption_suffix(model)} as the positive one, with {page.level} intervals."
    if len(labels) < len(classes):
        labels.sort(key=lambda label: classes[label]["f1"]["value"] or 0)
        caption += f" Shown are {len(labels)} of {len(classes):,} classes: {which}."
        caption += " The explorer in the HTML report has every class, and so has results.json."
    names = [name for name in _PER_CLASS if name in classes[labels[0]]]
    columns = [Column("Class"), Column("True", "number"), Column("Predicted", "number")]
    columns += [Column(page.metric_link(name), "estimate") for name in names]
    rows = [
        [Cell(label), *map(count_cell, totals[label]), *(value_cell(name, classes[label][name]) for name in names)]
        for label in labels
    ]
    every = [((label,), metrics) for label, metrics in classes.items()]
    return [
        Table(page.unique_name("classes", model=model), caption, columns, rows),
        export_metrics(page.unique_name("class metrics", model=model), ["class"], every),
    ]


def labels_section(page: DatasetPage) -> list[Block]:
    return page.section("Each label", page.for_each_model(_labels))


def _labels(page: DatasetPage, model: str, view: View) -> list[Block]:
    labels, own = view["labels"], page.model_tag(model)
    first = next(iter(labels.values()))
    names, scored = [name for name in _PER_LABEL if name in first["metrics"]], "thresholds" in first
    columns = [Column("Label"), *([Column("Threshold", "number")] * scored), *binary.outcome_columns(page)]
    rows = [
        [
            Cell(label),
            *(threshold_cell(point) for point in each.get("thresholds", [])[:1]),
            *map(count_cell, matrices.outcome_counts(each["matrix"])),
            *(value_cell(name, each["metrics"][name]) for name in names),
        ]
        for label, each in labels.items()
    ]
    caption = f"Each label{page.caption_suffix(model)} as a binary task, with {page.level} intervals."
    blocks: list[Block] = [
        Table(
            page.unique_name("labels", own),
            caption,
            columns + [Column(page.metric_link(n), "estimate") for n in names],
            rows,
        ),
        export_metrics(
            page.unique_name("label metrics", own), ["label"], [((k,), v["metrics"]) for k, v in labels.items()]
        ),
        matrices.export(page.unique_name("matrix", own), ["label"], [((k,), v["matrix"]) for k, v in labels.items()]),
    ]
    if len(labels) <= _MOST_OVERLAID and (charts := curves.ranking_charts(page, labels, own)):
        blocks.append(Gallery(charts))
    matrices_of_labels: list[Block] = []
    for label, each in labels.items():
        if "cells" in each:
            caption = f"The matrix of {words.quoted(label)}{page.caption_suffix(model, each)}. 1 means that it applies."
            own_blocks = binary.matrix_blocks(
                page, each, caption, page.unique_name("matrix", own, label), model=own, label=label
            )
            if len(each.get("thresholds", [])) > 1:
                own_blocks += binary.threshold_table(page, each, page.caption_suffix(model), own, label)
            matrices_of_labels += page.section(f"Matrix of {label}", own_blocks, folded=True)
    return blocks + (matrices_of_labels or _many_labels(page, model, labels))


def _many_labels(page: DatasetPage, model: str, labels: dict[str, View]) -> list[Block]:
    """In place of a section for each: the matrices of the poorest, and one table of all thresholds."""
    every = [{label: each["metrics"] for label, each in view["labels"].items()} for view in page.views.values()]
    kept, which = selection.poorest(every, ["f1"], _MOST_LABEL_MATRICES)
    heatmaps = [
        matrices.counts_heatmap(
            page,
            each["matrix"],
            f"{words.quoted(label)}{page.caption_suffix(model, each)}",
            page.unique_name("matrix", page.model_tag(model), label),
        )
        for label, each in labels.items()
        if label in kept
    ]
    note = (
        f"Drawn are {len(kept)} of the {len(labels):,} labels: {which}. 1 means that a label applies. The table above "
        "has the four counts of every label, and “reportgen rows” with --label lists their rows."
    )
    blocks = page.section("Matrices of the poorest labels", [Prose(note, "aside"), Gallery(heatmaps)], folded=True)
    if all(len(each.get("thresholds", [])) < 2 for each in labels.values()):
        return blocks
    points = [(label, point) for label, each in labels.items() for point in each["thresholds"]]
    rows = [[Cell(label), *binary.threshold_cells(point)] for label, point in points]
    caption = f"Each label{page.caption_suffix(model)} at each of its thresholds. The first is its operating point."
    columns = [Column("Label"), *binary.threshold_columns(page, points[0][1])]
    table = Table(page.unique_name("labels by threshold", model=model), caption, columns, rows)
    return blocks + page.section("Each label at each threshold", [table], folded=True)
