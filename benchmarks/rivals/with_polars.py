"""As fast as an expert can make it with Polars and numpy: the matrix, the main metrics and four plots."""

import sys

import numpy as np
import polars as pl
from matplotlib.figure import Figure

task, path = sys.argv[1:]
truth, predicted, score = pl.col("truth"), pl.col("prediction"), pl.col("score")
figures = [Figure(figsize=(5, 4)) for _ in range(4)]
plots = [figure.add_subplot() for figure in figures]

if task == "multiclass":
    cells = pl.scan_csv(path, schema_overrides={"truth": pl.Int16, "prediction": pl.Int16}).group_by(truth, predicted)
    rows, columns, counts = cells.len().collect(engine="streaming").to_numpy().T
    matrix = np.zeros((1 + max(rows.max(), columns.max()),) * 2)
    matrix[rows, columns] = counts
    recall, precision = (matrix.diagonal() / matrix.sum(axis) for axis in (1, 0))
    f1 = 2 * recall * precision / (recall + precision)
    for plot, values in zip(plots[1:], (recall, precision, f1), strict=True):
        plot.stairs(values)
    metrics = [matrix.trace() / matrix.sum(), recall.mean(), precision.mean(), f1.mean()]
elif task == "binary":
    frame = pl.read_csv(path, schema_overrides={"truth": pl.Int8})
    positives, negatives = (np.sort(frame.filter(truth == side)["score"].to_numpy()) for side in (1, 0))
    below = np.searchsorted(negatives, positives)
    cuts = np.linspace(0, 1, 201)
    tp, fp = (len(side) - np.searchsorted(side, cuts) for side in (positives, negatives))
    matrix = np.array([[tp[100], len(positives) - tp[100]], [fp[100], len(negatives) - fp[100]]])
    plots[1].plot(fp / len(negatives), tp / len(positives))
    plots[2].plot(tp / len(positives), tp / np.maximum(tp + fp, 1))
    for side in (tp, fp):
        plots[3].stairs(-np.diff(side), cuts)
    found = np.arange(len(positives), 0, -1)
    metrics = [below.mean() / len(negatives), (found / (found + len(negatives) - below)).mean()]
    losses = ((score - truth) ** 2).mean(), -pl.when(truth == 1).then(score).otherwise(1 - score).log().mean()
    metrics += frame.select(brier=losses[0], log_loss=losses[1]).row(0)
else:
    frame = pl.read_csv(path).with_columns(error=predicted - truth)
    error = pl.col("error")
    row, column = (each.clip(0, 99).cast(pl.Int16) for each in (truth, predicted))
    steps = frame.select(cell=row * 100 + column, error=(error + 50).clip(0, 99).cast(pl.Int16))
    density = np.bincount(steps["cell"].to_numpy(), minlength=10_000).reshape(100, 100)
    matrix = density.reshape(10, 10, 10, 10).sum(axis=(1, 3))
    plots[1].imshow(np.log1p(density))
    for axis in (0, 1):
        plots[2].stairs(density.sum(axis))
    plots[3].stairs(np.bincount(steps["error"].to_numpy()))
    squared = (error**2).mean()
    measures = error.mean(), error.abs().mean(), squared.sqrt(), error.abs().median(), 1 - squared / truth.var(0)
    metrics = list(frame.select(each.alias(str(place)) for place, each in enumerate(measures)).row(0))

plots[0].imshow(matrix)
for number, figure in enumerate(figures):
    figure.savefig(f"polars-{number}.png")
print(matrix, metrics)
