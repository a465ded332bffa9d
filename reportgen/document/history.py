"""The archived reviews: what each decided, and how the headline metrics moved from one to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from reportgen import words
from reportgen.document.blocks import (
    Axis,
    Block,
    Callout,
    Cell,
    Chart,
    Column,
    Document,
    Facts,
    Gallery,
    Link,
    Prose,
    Section,
    Table,
)
from reportgen.document.curves import with_intervals
from reportgen.document.likeness import unlikeness
from reportgen.document.page import DatasetPage, at_threshold, count_cell, headline_metrics, value_cell
from reportgen.document.review import NOT_PROVIDED
from reportgen.document.review_dates import review_day
from reportgen.facts import check_outcomes
from reportgen.results import Results, Value
from reportgen.tasks import METRICS

_HOW_TO_PUBLISH = (
    "Checks and metrics are given only for the datasets in this site. The reviews' own documents may hold example "
    "rows, and are not published. To publish them, put “site: {reviews: true}” in the config."
)
_UNCLEAR_DATE = "The date of {} could mean several days, so the order may be wrong. A date such as 2027-01-15 is clear."
_SHORT_NAME = 12  # characters


@dataclass(frozen=True)
class PastReview:
    """`pages` leads from a file's place in the review, such as `pdf/NAME.pdf`, to its place in the site.

    A review that is not published has no pages, and its results have only the datasets that the site reports on.
    `decision` is in plain words, and `is_partial` says that the review had other datasets too.
    """

    name: str
    created: str
    results: Results
    pages: Mapping[str, str]
    decision: str
    is_partial: bool = False

    def stated(self, key: str) -> str:
        return str((self.results["review"] or {}).get(key, ""))

    @property
    def day(self) -> tuple[date, bool]:
        return review_day(self.stated("date"), date.fromisoformat(self.created[:10]))

    def links(self, title: str, files: Mapping[str, str]) -> list[str | Link]:
        """A sentence that links to each of the files that is published, under the given text."""
        links = [Link(text, page=self.pages[file]) for file, text in files.items() if file in self.pages]
        return [f"{title}: ", *[span for link in links for span in (", ", link)][1:], ". "] if links else []


_Timeline = list[tuple[PastReview, DatasetPage]]  # one dataset in reviews that measure the same thing, oldest first


def history(reviews: Sequence[PastReview], unusable: Mapping[str, str]) -> Document:
    """`unusable` says of each review that cannot be trusted or read what is wrong with it."""
    reviews = sorted(reviews, key=lambda review: (review.day[0], review.created, review.name))
    blocks: list[Block] = [
        Callout("fail", f"The review {words.quoted(name)} is left out", problem) for name, problem in unusable.items()
    ]
    if not reviews:
        return Document("history", "History", "", blocks)
    lead = f"{words.counted(len(reviews), 'archived review')}. The latest of these is {reviews[-1].name}."
    unclear = words.series(review.name for review in reviews if review.stated("date") and not review.day[1])
    is_published = any(review.pages for review in reviews)
    if any(len(review.name) > _SHORT_NAME for review in reviews):  # a chart cuts long names, and could make two alike
        reviews = [replace(review, name=f"({number}) {review.name}") for number, review in enumerate(reviews, start=1)]
    blocks = [Prose(lead, "lead"), *blocks, _reviews_table(reviews, is_published)]
    blocks += [Prose(_UNCLEAR_DATE.format(unclear), "aside")] if unclear else []
    blocks.append(_documents(reviews) if is_published else Prose(_HOW_TO_PUBLISH, "aside"))
    names = dict.fromkeys(name for review in reversed(reviews) for name in review.results["datasets"])
    for number, name in enumerate(names, start=1):
        timelines = _timelines(reviews, name)
        title = timelines[0][-1][1].dataset["title"] if is_published else name
        blocks.append(_dataset(title, f"trend-{number}", timelines))
    return Document("history", "History", "", blocks)


def _reviews_table(reviews: Sequence[PastReview], is_published: bool) -> Table:
    caption = (
        "Newest first, by each review's date or else by the time of archiving. Each matched its checksums when this "
        "page was built; copies of data were not checked."
    )
    rows = [_review_cells(review, is_published) for review in reversed(reviews)]
    return Table("reviews", caption, [Column("Review"), Column("Checks"), Column("Decision")], rows)


def _review_cells(review: PastReview, is_published: bool) -> list[Cell]:
    """Three columns fit a phone, where a decision must not show without its checks."""
    model = " ".join(filter(None, map(review.stated, ("model", "model_version")))) if is_published else ""
    passed = check_outcomes(review.results)
    checks = f"{len(passed):,} passed" if all(passed) else f"{passed.count(False):,} of {len(passed):,} failed"
    return [
        Cell(review.name, ", ".join(filter(None, [model, f"archived {review.created[:10]}"]))),
        Cell(checks if passed else "none set", "on this site's datasets only" if review.is_partial else ""),
        Cell(review.decision or NOT_PROVIDED, review.stated("date")),
    ]


def _documents(reviews: Sequence[PastReview]) -> Section:
    pairs = []
    for review in reversed(reviews):
        spans = review.links("Whole review", {"review.pdf": "PDF", "review.html": "HTML"})
        for name in review.results["datasets"]:
            spans += review.links(name, {f"pdf/{name}.pdf": "PDF", f"html/{name}.html": "HTML"})
        spans += review.links("Records", {"results.json": "results", "manifest.json": "manifest"})
        pairs.append((review.name, tuple(spans)))
    return Section("Archived documents", "documents", [Facts(pairs)])


def _timelines(reviews: Sequence[PastReview], name: str) -> list[_Timeline]:
    """The reviews of one dataset, apart where they measure different things. That of the newest review is first."""
    timelines: list[_Timeline] = []
    for review in reversed(reviews):
        if name in review.results["datasets"]:
            page = DatasetPage(review.results["datasets"][name])
            if alike := next((each for each in timelines if not unlikeness(page, each[0][1])), None):
                alike.insert(0, (review, page))
            else:
                timelines.append([(review, page)])
    return timelines


def _dataset(title: str, anchor: str, timelines: Sequence[_Timeline]) -> Section:
    current, *earlier = timelines
    blocks = _trends(anchor, current)
    for number, timeline in enumerate(earlier, start=2):
        why = Prose(f"{unlikeness(timeline[-1][1], current[0][1])}, so these are not joined to the numbers above.")
        own = f"{anchor}-{number}"
        blocks.append(Section(f"As measured up to {timeline[-1][0].name}", own, [why, *_trends(own, timeline)]))
    return Section(title, anchor, blocks)


def _headline_metrics(timeline: _Timeline) -> list[str]:
    """The newest review's, among the metrics of any model at any time. A model without scores then hides none."""
    newest = timeline[-1][1].dataset
    name, model = next(iter(newest["models"].items()))
    every = {key: v for _, page in timeline for view in page.views.values() for key, v in view["metrics"].items()}
    return headline_metrics({**newest, "models": {name: {**model, "overall": {**model["overall"], "metrics": every}}}})


def _trends(anchor: str, timeline: _Timeline) -> list[Block]:
    metrics = _headline_metrics(timeline)
    levels = {page.level for _, page in timeline}
    ranges = f"Ranges are {min(levels)} intervals." if len(levels) == 1 else "Ranges are intervals, at the level shown."
    rows = [
        [
            # One column for all the words leaves room for the numbers.
            Cell(review.name, f"{model}{at_threshold(view)}" + f", {page.level} intervals" * (len(levels) > 1)),
            count_cell(page.size(view)),
            *(value_cell(name, view["metrics"][name]) if name in view["metrics"] else Cell("n/a") for name in metrics),
        ]
        for review, page in reversed(timeline)
        for model, view in page.views.items()
    ]
    columns = [Column("Review and model"), Column("Rows", "number")]
    columns += [Column(timeline[-1][1].metric_link(name), "estimate") for name in metrics]
    caption = f"{ranges} Rows and thresholds may differ between reviews, so a change need not be the model's."
    blocks: list[Block] = [Table(f"{anchor}-table", caption, columns, rows)]
    defined = [review for review, _ in timeline if review.stated("truth")]
    if reworded := [now.name for was, now in pairwise(defined) if was.stated("truth") != now.stated("truth")]:
        why = f"The author defined it in other words in {words.series(reworded)}. Read both before you compare."
        blocks.append(Callout("note", "The truth may have changed", why))
    if len(timeline) > 1:
        blocks.append(Gallery([_chart(f"{anchor}-{name}", name, timeline) for name in metrics]))
    return blocks


def _chart(name: str, metric: str, timeline: _Timeline) -> Chart:
    title = timeline[-1][1].title_of(metric)
    models = list(dict.fromkeys(model for _, page in timeline for model in page.views))
    absent: Value = {"value": None}
    series = []
    for index, model in enumerate(models):
        views = [page.views.get(model) for _, page in timeline]
        values = [view["metrics"].get(metric, absent) if view else absent for view in views]
        aside = 0.25 * (index - (len(models) - 1) / 2) / len(models)  # so that intervals do not hide each other
        x = [place + aside for place in range(len(timeline))]
        series.append(with_intervals(model if len(models) > 1 else "", x, values, index))
    return Chart(
        name,
        "Its value in each review, with its interval.",
        f"{title} from the oldest review to the newest. The table above has the numbers.",
        Axis("Review", categories=[review.name for review, _ in timeline]),
        Axis(title, percent=METRICS[metric].share),
        series,
        title=title,
    )
