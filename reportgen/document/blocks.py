"""What a report is made of. Blocks hold finished words and numbers, and know no file format.

Every string is literal text, which a format must escape, except `Markdown.source` and `Definition.formula`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Link:
    """Leads to `anchor` in this document. A site prefers `page`, a Markdown file below its reportgen folder."""

    text: str
    anchor: str | None = None
    page: str | None = None


@dataclass(frozen=True)
class Strong:
    text: str


Text = str | Link | Strong | tuple[str | Link | Strong, ...]


@dataclass(frozen=True)
class Prose:
    text: Text
    tone: Literal["plain", "lead", "aside"] = "plain"


@dataclass(frozen=True)
class Markdown:
    """The author's own prose. Raw HTML in it is text."""

    source: str


@dataclass(frozen=True)
class Callout:
    """A finding, or the outcome of checks."""

    kind: Literal["warning", "note", "pass", "fail"]
    title: str
    text: Text


@dataclass(frozen=True)
class Stat:
    """A number that deserves large type, with its interval and what it means."""

    label: Text
    value: str
    interval: str = ""
    meaning: str = ""


@dataclass(frozen=True)
class Headline:
    stats: Sequence[Stat]
    caption: str = ""


@dataclass(frozen=True)
class Facts:
    """Pairs of a name and a short answer."""

    pairs: Sequence[tuple[str, Text]]


@dataclass(frozen=True)
class Cell:
    """`text` with a quieter `detail` beside it, such as an interval. The numbers are for sorting and CSV."""

    text: Text
    detail: str = ""
    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Column:
    """A `number` is aligned right and exported as its value; an `estimate` adds its low and high ends."""

    title: Text
    kind: Literal["text", "number", "estimate"] = "text"


@dataclass(frozen=True)
class Table:
    """Its first column names the rows. `name` is unique in the document and safe as a file name or id."""

    name: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Export:
    """A table that is only written as CSV, since no page could hold it. Its rows are made on demand."""

    name: str
    header: Sequence[str]
    rows: Callable[[], Iterable[Sequence[str | float | None]]]


@dataclass(frozen=True)
class HeatmapView:
    """One reading of a matrix, as text for each cell and margin.

    `shades` run from 0 (empty) to 1, and `deepest` is the number that 1 stands for.
    """

    key: str
    title: str
    explanation: str
    cells: Sequence[Sequence[str]]
    shades: Sequence[Sequence[float]]
    row_margin_title: str
    row_margin: Sequence[str]
    column_margin_title: str
    column_margin: Sequence[str]
    corner: str
    deepest: str = ""


Scheme = Literal["errors", "distance", "difference"]


@dataclass(frozen=True)
class Heatmap:
    """A matrix of at most 25 by 25, in one view or several. Rows are truth and columns are predictions.

    With `errors`, cells on the diagonal have one hue and the others a second. With `distance`, the hue tells how far
    from the diagonal a cell is. With `difference`, shades run from -1 (worse) to 1 (better).
    A cell's `example_notes` say how many of its rows are shown, and give the command that lists all.
    """

    name: str
    caption: str
    row_axis: str
    column_axis: str
    labels: Sequence[str]
    views: Sequence[HeatmapView]
    scheme: Scheme = "errors"
    tags: Mapping[tuple[int, int], str] = field(default_factory=dict)  # such as TP
    readings: Mapping[tuple[int, int], str] = field(default_factory=dict)  # an empty cell has none
    example_columns: Sequence[str] = ()
    examples: Mapping[tuple[int, int], Sequence[Sequence[str]]] = field(default_factory=dict)
    example_notes: Mapping[tuple[int, int], tuple[str, str]] = field(default_factory=dict)

    @property
    def row_labels(self) -> Sequence[str]:
        """A last label that is never true, as that of no answer, has a column and no row."""
        return self.labels[: len(self.views[0].cells)]


@dataclass(frozen=True)
class Series:
    """`steps` is a histogram, with one x more than y. A `guide` is a quiet reference line. NaN leaves a gap.

    Series with the same `colour` belong together, as a model's curve and its operating point do.
    A series with no label stays out of the legend.
    """

    label: str
    x: Sequence[float]
    y: Sequence[float]
    kind: Literal["line", "dashed", "steps", "points", "marker", "joined", "guide"] = "line"
    colour: int = 0
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None


@dataclass(frozen=True)
class Axis:
    """With `categories`, the position i is labelled `categories[i]`. A `log` scale is for positive ratios."""

    title: str
    limits: tuple[float, float] | None = None
    percent: bool = False
    categories: Sequence[str] = ()
    log: bool = False


@dataclass(frozen=True)
class Grid:
    """Counts drawn as an image on a log scale, filling both axes' limits. Cells are (x step, y step, count)."""

    steps: int
    cells: Sequence[tuple[int, int, float]]
    legend: str


@dataclass(frozen=True)
class Chart:
    """Series over two axes, above a `grid` if there is one. Limits from high to low turn an axis over."""

    name: str
    caption: str
    alt: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    grid: Grid | None = None
    title: str = ""


@dataclass(frozen=True)
class IntervalChart:
    """A row for each category, where each series has a point at `x` from `low` to `high`. `y` is the row."""

    name: str
    caption: str
    alt: str
    x: Axis
    categories: Sequence[str]
    series: Sequence[Series]
    references: Sequence[tuple[float, int]]  # a vertical line, and the colour that it belongs to
    title: str = ""


Drawing = Chart | IntervalChart | Heatmap


@dataclass(frozen=True)
class Gallery:
    """Charts, or small matrices of one view, that sit side by side where there is room."""

    charts: Sequence[Drawing]


@dataclass(frozen=True)
class Frame:
    """What a slider shows at one position: TP, FN, FP and TN, and a (value, interval) for each statistic."""

    position: str
    counts: Sequence[str]
    stats: Sequence[tuple[str, str]]
    sentence: str = ""
    picture: Heatmap | None = None  # in place of the counts


@dataclass(frozen=True)
class Slider:
    """A binary matrix and statistics that a reader can move. Formats that cannot move show a table of frames.

    With `matrices`, it has no matrix of its own. The heatmap of their name takes on the one for each frame.
    """

    name: str
    caption: str
    control: str
    labels: Sequence[str]
    stat_labels: Sequence[Text]
    frames: Sequence[Frame]
    start: int
    matrices: Callable[[], Sequence[Heatmap]] | None = None


@dataclass(frozen=True)
class Definition:
    """What a link to a metric, method or lesson leads to. `formula` is LaTeX."""

    anchor: str
    title: str
    text: Text
    formula: str = ""


@dataclass(frozen=True)
class Decision:
    """What a review decided, in the author's words, under a `title` that says whether it is only proposed."""

    title: str
    text: Markdown


@dataclass(frozen=True)
class Signatures:
    """A line to sign and date for each name. An empty name is filled in by hand."""

    names: Sequence[str]


@dataclass(frozen=True)
class Together:
    """Blocks that stay on one page, if a page can hold them."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Layout:
    """An arrangement on a screen. Any other format shows the `blocks` one after another."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Fold(Layout):
    """Detail that starts closed, under a `title` that says what it is."""

    title: str


@dataclass(frozen=True)
class Tabs(Layout):
    """Sections of which one shows at a time. Those with the same title switch together throughout a page."""

    start: int


@dataclass(frozen=True)
class Glance(Layout):
    """Words beside small `pictures` of matrices, which have no margins and may have no numbers."""

    pictures: Sequence[Heatmap]


@dataclass(frozen=True)
class Card(Layout):
    """One dataset in a list of many: its picture, its `numbers`, and `blocks` of which the first says what it is."""

    title: Link
    anchor: str
    picture: Heatmap
    numbers: Table


@dataclass(frozen=True)
class Entry:
    """A class or a group of them in an explorer. `parent` is its group's place in the level before."""

    name: str
    label: str  # as the data has it
    totals: tuple[str, str]  # of its row, and of its column
    stats: Sequence[tuple[str, str]]
    parent: int | None
    examples: Sequence[Sequence[str]] = ()
    example_note: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Level:
    """A matrix of any size. A cell is its row, column and shade, its count, and its shares of that row and column."""

    title: str
    caption: str
    entries: Sequence[Entry]
    cells: Sequence[tuple[int, int, float, str, str, str]]  # the fullest first
    deepest: str
    start: int


@dataclass(frozen=True)
class Explorer(Layout):
    """Every class of a matrix, to search and step through. Its `levels` are made on demand, the coarsest first.

    If it `is_listed`, a reader with no scripts gets its classes as a table.
    """

    name: str
    nouns: tuple[str, str]  # such as "class" and "classes"
    count_title: str
    stat_labels: Sequence[Text]
    example_columns: Sequence[str]
    scheme: Scheme
    levels: Callable[[], Sequence[Level]]
    is_listed: bool


@dataclass(frozen=True)
class Section:
    """A heading and what is under it. A `folded` section starts closed where a format can fold."""

    title: str
    anchor: str
    blocks: Sequence[Block]
    folded: bool = False


Block = (
    Section
    | Prose
    | Markdown
    | Callout
    | Headline
    | Facts
    | Table
    | Export
    | Heatmap
    | Chart
    | IntervalChart
    | Gallery
    | Slider
    | Definition
    | Decision
    | Signatures
    | Together
    | Layout
)


@dataclass(frozen=True)
class Document:
    """`name` is safe as a file name. A `stamp` says on every page which review this is, or that it is a draft."""

    name: str
    title: str
    subtitle: str
    blocks: Sequence[Block]
    stamp: str = ""


def walk(blocks: Iterable[Block]) -> Iterable[Block]:
    """Every block, those inside sections and galleries too, in reading order."""
    for block in blocks:
        yield block
        if isinstance(block, Section | Together | Layout):
            yield from walk(block.blocks)
            yield from [block.numbers] if isinstance(block, Card) else []
        elif isinstance(block, Gallery):
            yield from block.charts


def drawings(blocks: Iterable[Block]) -> list[Drawing]:
    return [block for block in walk(blocks) if isinstance(block, Drawing)]


def plain(text: Text) -> str:
    """The words alone, without links or emphasis."""
    spans = text if isinstance(text, tuple) else (text,)
    return "".join(span if isinstance(span, str) else span.text for span in spans)
