"""Freezes a review: the reports, their numbers, the config, and a manifest of where they came from."""

import hashlib
import json
import re
import shutil
import unicodedata
from pathlib import Path, PurePath
from typing import cast

from reportgen.about import __version__
from reportgen.config import Config
from reportgen.document.review import NOT_PROVIDED
from reportgen.document.standing import Seal, standing_of
from reportgen.errors import ArchiveError, DataError
from reportgen.facts import check_outcomes
from reportgen.pipeline import provenance
from reportgen.pipeline.compute import compute
from reportgen.pipeline.runner import Runner
from reportgen.publish import bag
from reportgen.publish.formats import FORMATS, RESULTS, WHOLE_REVIEW, report_files, whole_review_files
from reportgen.publish.replacing import write_files
from reportgen.publish.review import CONFIG, INPUTS, MANIFEST, ArchivedReview
from reportgen.publish.stored import MANIFEST_FORMAT, ArchivedInput, Manifest
from reportgen.render import Renderer, prose
from reportgen.render.escaping import printable
from reportgen.results import Results, encode
from reportgen.sources.files import InputFile, files_by_owner

_FORMATS = [name for name, format in FORMATS.items() if format.archived]
_NAME = re.compile(r"\w([\w.-]{0,98}\w)?")

_README = """\
This is the model review "{name}", archived at {created} by reportgen {version}.

{facts}

Nothing here needs reportgen or a network. Start with review.pdf or review.html.

  review.pdf, review.html  the whole review, with the lines to sign
  pdf/, html/, markdown/   each dataset in full, in three formats
  tables/                  their tables, as CSV
  results.json             every number; each page shows the start of this file's SHA-256
  reportgen.yml            the settings, less comments, absolute paths and credentials
  manifest.json            each input's SHA-256, size and rows; versions; the git commit; the time
  inputs/                  copies of the data, if they were included

The folder above this one is a BagIt bag (RFC 8493). To find changed or missing files, run there:

  sha256sum -c tagmanifest-sha256.txt manifest-sha256.txt
"""


def archive_review(
    config: Config, name: str, runner: Runner, *, to: Path | None = None, include_data: bool = False
) -> ArchivedReview:
    """Numbers are computed afresh and never taken from a cache. A failed check is recorded, and is no error."""
    if not _NAME.fullmatch(name):
        raise ArchiveError(
            f"{name!r} cannot name a review. Use up to 100 letters and digits, with `-`, `_` or `.` between them."
        )
    folder = (to or config.folder / config.archive) / name
    bag.refuse_existing(folder)
    created, git = provenance.now(), provenance.git_state(config)
    renderer = Renderer(config.templates_folder())
    results = compute(config, runner)
    inputs = _inputs(config, results)
    passed = check_outcomes(results)
    manifest: Manifest = {
        "format": MANIFEST_FORMAT,
        "name": name,
        "created": created,
        "checks": {"passed": passed.count(True), "failed": passed.count(False)},
        "inputs": [entry for entry, _ in inputs],
        "versions": results["versions"] | provenance.python_version(),
        "git": git,
    }
    files = {RESULTS: encode(results), CONFIG: provenance.public_config(config)}
    seal = Seal.of(name, hashlib.sha256(files[RESULTS]).hexdigest())
    files["README.txt"] = _readme(manifest, results, seal)
    for dataset in results["datasets"]:
        runner.say(f"Drawing the review of {dataset}")
        files |= report_files(results, dataset, _FORMATS, renderer, standing_of(results, seal), as_review=True)
    runner.say("Drawing the whole review")
    files |= whole_review_files(results, WHOLE_REVIEW, renderer, seal)
    info = {
        "Bag-Software-Agent": f"reportgen {__version__}",
        "Bagging-Date": created[:10],
        "External-Identifier": name,
    }
    with bag.new_bag(folder, info) as payload:
        if include_data:
            runner.say("Copying the data")
            _copy_inputs(inputs, payload)
        files[MANIFEST] = (json.dumps(manifest, ensure_ascii=False, indent=2) + "\n").encode()
        write_files(payload, files)
    return ArchivedReview(folder, manifest, results)


def _inputs(config: Config, results: Results) -> list[tuple[ArchivedInput, InputFile]]:
    """The files behind each `path`, in the order of reading, which is the order that recomputing needs."""
    inputs = []
    for dataset in config.datasets:
        read = {entry["path"]: entry for entry in results["datasets"][dataset.name]["inputs"]}
        files = files_by_owner(dataset, config.folder)
        if changed := read.keys() ^ {file.name for found in files.values() for file in found}:
            raise _changed(min(changed))
        for model, own in files.items():
            for file in own:
                entry = cast(ArchivedInput, {"dataset": dataset.name, **read[file.name]})
                inputs.append((entry | {"model": model} if model else entry, file))
    return inputs


def _copy_inputs(inputs: list[tuple[ArchivedInput, InputFile]], payload: Path) -> None:
    """Copies each file once, makes sure that it is what was counted, and notes its place in its entry."""
    copies: dict[tuple[str, str], str] = {}
    for entry, file in inputs:
        identity = file.path, entry["sha256"]
        if identity not in copies:
            # Tools differ on how a list of checksums spells `%`, a backslash or a line break.
            name = re.sub(r"[^\w.-]", "_", unicodedata.normalize("NFC", PurePath(file.path).name))
            copies[identity] = f"{INPUTS}/{len(copies) + 1}-{name[-60:]}"
            (payload / INPUTS).mkdir(exist_ok=True)
            with file.open() as source, (payload / copies[identity]).open("xb") as target:
                shutil.copyfileobj(source, target, 1 << 22)
            if bag.sha256(payload / copies[identity]) != entry["sha256"]:
                raise _changed(file.name)
        entry["copy"] = copies[identity]


def _changed(name: str) -> DataError:
    return DataError(f"{name} changed while the review was made. Archive it again when nothing writes to the data.")


def _readme(manifest: Manifest, results: Results, seal: Seal) -> bytes:
    stated = {key: str(value) for key, value in (results["review"] or {}).items()}
    failed, passed = manifest["checks"]["failed"], manifest["checks"]["passed"]
    failing = ", ".join(each.name for each in standing_of(results).outcomes if each.failed)
    checks = f"{failed} failed{f' (on {failing})' if failed else ''} and {passed} passed."
    facts = {
        "Model": stated.get("model"),
        "Version": stated.get("model_version"),
        "Date": stated.get("date"),
        "Decision": prose.words_of(prose.parse(stated.get("decision", ""))),
        "Checks": checks if failed + passed else "No checks were set.",
        "Results": seal.digest,
    }
    lines = "\n".join(f"{title}: {printable(text or NOT_PROVIDED)}" for title, text in facts.items())
    return _README.format(**manifest | {"facts": lines, "version": __version__}).encode()
