"""The keys that say where rows are and how they are written. A dataset has them, and so may each of its models."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from reportgen.config.fields import Paths, Settings, Word, Words
from reportgen.config.where import Where


def _one_sign(separator: str) -> str:
    separator = "\t" if separator in ("tab", r"\t") else separator
    if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator in '"\\\r\n\0':
        raise ValueError('give one sign, such as ";", or `tab`, or " " for any run of spaces')
    return separator


class Origin(Settings):
    """Where the rows are."""

    path: Paths = Field(
        (),
        description="A file, folder, glob, URL or a list of them, relative to the config. "
        "A model's own `path` is joined to the dataset's.",
    )
    where: Where = Field(
        {}, description="Keeps the rows that match all entries, as in `{split: test, age: {min: 18}}`."
    )
    query: Annotated[str, Field(min_length=1)] | None = Field(
        None, description="A SELECT statement, where `path` is a SQLite file or a `postgresql://` address."
    )
    sheet: Word | None = Field(None, description="The sheet of a workbook.")
    records: Word | None = Field(None, description="In a JSON document, the path to the rows, such as `log.samples`.")
    id: Words = Field(
        (),
        description="The column or columns that identify a row, for joins and duplicates. Published only if in `show`.",
    )
    encoding: Word | None = Field(None, description="The encoding of a text file, such as `cp1252`. Default: UTF-8.")
    separator: Annotated[str, AfterValidator(_one_sign)] | None = Field(
        None,
        description='The character between cells. `" "` is any run of spaces. Default: found from the header.',
    )
    columns: Words = Field((), description="The names of the columns, for a text file with no header.")
    quoting: Literal["double", "backslash", "none"] | None = Field(
        None,
        description='How a text file writes a quotation mark within a cell: `double` as `""`, the default, `backslash` '
        'as `\\"`, or `none` where it is a plain character, as in many TSV files.',
    )
