"""A document that uses every kind of block."""

from dataclasses import replace

from reportgen.document import blocks as b

LABELS = ("sick", "well")


def heatmap(say=str, labels=LABELS, name="matrix"):
    size = range(len(labels))
    counts = [[40 + row if row == column else (3 * row + column) % 4 for column in size] for row in size]
    views = [
        b.HeatmapView(
            key,
            say(title),
            say(f"What {key} means."),
            [[say(f"{count}{unit}") for count in row] for row in counts],
            [[count / 70 for count in row] for row in counts],
            say("Row total"),
            [say(f"{sum(row)}{unit}") for row in counts],
            say("Column total"),
            [say(f"{sum(column)}{unit}") for column in zip(*counts, strict=True)],
            say(f"85{unit}"),
        )
        for key, title, unit in (("counts", "Counts", ""), ("joint", "Joint", "%"))
    ]
    return b.Heatmap(
        name,
        say("Truth against prediction"),
        say("Truth"),
        say("Predicted"),
        [say(label) for label in labels],
        views,
        tags={(0, 0): say("TP"), (0, 1): say("FN")} if len(labels) == 2 else {},
        readings={(0, 1): say("One sick row was missed."), (1, 0): say("Three well rows raised an alarm.")},
        example_columns=[say("Row"), say("Patient")],
        examples={(1, 0): [[say("17"), say("Ada")], [say("52"), say("Grace")]]},
    )


def chart(say=str, name="curve"):
    x = [0, 0.1, 0.4, 1]
    series = [
        b.Series(say("current"), x, [0, 0.6, 0.9, 1], low=[0, 0.5, 0.8, 1], high=[0, 0.7, 0.95, 1]),
        b.Series(say("candidate"), x, [0, 0.4, float("nan"), 1], "dashed", 1),
        b.Series("", [0.1], [0.6], "marker"),
        b.Series(say("chance"), [0, 1], [0, 1], "guide"),
        b.Series(say("scores"), x, [0.3, 0.2, 0.1], "steps", 2),
        b.Series("", [0.5, 0.8], [0.4, 0.7], "joined", 3, low=[0.3, 0.6], high=[0.5, 0.8]),
    ]
    axes = b.Axis(say("False alarms"), (0, 1), percent=True), b.Axis(say("Cases found"), (0, 1))
    return b.Chart(name, say("The ROC curve"), say("A curve above the diagonal."), *axes, series)


def density(say=str):
    grid = b.Grid(10, [(step, step, 10.0**step) for step in range(5)] + [(8, 1, 2)], say("Rows in each square"))
    axes = b.Axis(say("Predicted grade"), (0, 100)), b.Axis(say("True grade"), (100, 0))
    return b.Chart("density", say("Where rows fall"), say("Most are on the diagonal."), *axes, [], grid)


def intervals(say=str, groups=("north", "south")):
    rows = range(len(groups))
    values = [0.5 + 0.1 * (row % 4) for row in rows]
    low, high = [value - 0.1 for value in values], [value + 0.05 for value in values]
    series = [b.Series(say("Recall"), values, list(rows), "points", 0, low, high)]
    categories = [say(group) for group in groups]
    axis = b.Axis(say("Share found"), percent=True)
    return b.IntervalChart("groups", say("By site"), say("North is lowest."), axis, categories, series, [(0.6, 0)])


def table(say=str):
    columns = [b.Column(say("Class")), b.Column(say("Rows"), "number"), b.Column(recall(say), "estimate")]
    rows = [
        [b.Cell(say("cat")), b.Cell(say("1,200"), value=1200), b.Cell(say("33%"), say("20–50%"), 1 / 3, 0.2, 0.5)],
        [b.Cell(say("ant")), b.Cell(say("0"), value=0), b.Cell(say("undefined"), say("no such row"))],
        [b.Cell(say("bee")), b.Cell(say("90"), value=90), b.Cell(say("9%"), say("5–15%"), 0.09, 0.05, 0.15)],
    ]
    return b.Table("classes", say("Each class against the rest"), columns, rows)


def slider(say=str):
    frames = [
        b.Frame(
            say(f"0.{step}"),
            [say(str(count)) for count in (50 - step, step, 30 - step, 70 + step)],
            [(say(f"{100 - 2 * step}%"), say(f"{90 - step}–100%"))],
            say(f"It misses {step}."),
        )
        for step in (2, 5, 8)
    ]
    return b.Slider("threshold", say("Move the threshold"), say("Threshold"), LABELS, [recall(say)], frames, 1)


def recall(say=str):
    return b.Link(say("Recall"), "recall", "learn/glossary.md")


def layouts(say=str):
    small = heatmap(str, name="small")
    picture = replace(small, caption=say("At a glance"), views=[replace(small.views[0], deepest="41")])
    entries = [b.Entry(say(name), name, ("1", "1"), [(say("90%"), say("80–95%"))], None) for name in LABELS]
    level = b.Level(say("Classes"), "All classes", entries, [(0, 0, 1.0, "1", "100%", "100%")], "1", 0)
    words = [b.Prose(say("Beside it."))]
    return [
        b.Fold(words, say("Detail")),
        b.Tabs([b.Section(say(name), name, words) for name in ("old", "new")], 1),
        b.Glance(words, [picture]),
        b.Card(
            words, b.Link(say("A dataset"), page="reports/sample.md"), "card", picture, replace(table(say), name="t")
        ),
        b.Explorer(
            words,
            "every",
            ("class", "classes"),
            say("Rows"),
            [recall(say)],
            [say("Row")],
            "errors",
            lambda: [level],
            True,
        ),
    ]


def document(say=str):
    """`say` is applied to every string that is literal text."""
    lesson = b.Link(say("Read why"), page="learn/glossary.md")
    definition = b.Definition("recall", say("Recall"), say("The share of cases found."), r"\frac{TP}{TP + FN}")
    return b.Document(
        "sample",
        say("Screening model"),
        say("Quarterly review"),
        [
            b.Prose((say("It finds "), b.Strong(say("most")), say(" cases. "), recall(say)), "lead"),
            b.Headline([b.Stat(recall(say), say("97.6%"), say("87–99%"), say("of cases found"))], say("At 0.5.")),
            *(
                b.Callout(kind, say(f"A {kind}"), (say("Few rows. "), lesson))
                for kind in ("warning", "note", "pass", "fail")
            ),
            b.Facts([(say("Rows used"), say("85 of 86"))]),
            b.Markdown("Made by *us*: see [the protocol](https://example.org/protocol).\n\n- one\n- two"),
            b.Section(say("The matrix"), "matrix", [heatmap(say), slider(say)]),
            b.Section(
                say("Detail"),
                "detail",
                [
                    b.Section(say("Classes"), "classes", [table(say), b.Prose(say("Small print."), "aside")]),
                    b.Gallery([chart(say), density(say)]),
                    intervals(say),
                    b.Export("cells", ["truth", "count"], lambda: [["sick", 40]]),
                ],
            ),
            b.Section(say("Definitions"), "definitions", [b.Section(say("Metrics"), "metrics", [definition])], True),
            b.Together([b.Decision(say("Decision"), b.Markdown("*Approved*")), b.Signatures([say("A reviewer"), ""])]),
        ],
        say("Review q1"),
    )
