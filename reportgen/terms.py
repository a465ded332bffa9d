"""What a report calls its metrics: as machine learning does, or as medicine does."""

import re
from dataclasses import dataclass
from string.templatelib import Template

from reportgen import words
from reportgen.results import TermsName

_CLINICAL = {"recall": "sensitivity", "precision": "PPV", "negative predictive value": "NPV"}
_TERM = re.compile(rf"(?<!average )\b({'|'.join(_CLINICAL)})\b", re.IGNORECASE)  # average precision has no other name


@dataclass(frozen=True)
class Terms:
    name: TermsName = "standard"

    def __call__(self, wording: str | Template) -> str:
        """The program's own words in these terms. What a template takes in, such as a user's label, is left alone."""
        parts = [wording] if isinstance(wording, str) else wording
        return "".join(self._renamed(part) if isinstance(part, str) else str(part.value) for part in parts)

    def in_sentence(self, title: str) -> str:
        return words.in_sentence(self(title))

    def _renamed(self, text: str) -> str:
        return _TERM.sub(_clinical, text) if self.name == "clinical" else text


def _clinical(found: re.Match[str]) -> str:
    term = _CLINICAL[found[0].lower()]
    return term[0].upper() + term[1:] if found[0][0].isupper() else term
