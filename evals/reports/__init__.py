"""The files that a run leaves behind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from playproof.evals.reports.data import results_json, write_json
from playproof.evals.reports.junit import junit_xml
from playproof.evals.reports.page import report_html
from playproof.evals.results import ScenarioResult
from playproof.graphs.errors import PlayproofError

__all__ = ["make_folder", "results_json", "write_json", "write_reports"]


def make_folder(out: Path) -> None:
    """Find out before a run, not after it, that its reports cannot be written."""
    with _writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()


def write_reports(results: Sequence[ScenarioResult], out: Path) -> Path:
    """Write results.json, junit.xml and report.html, and give the path of the last."""
    make_folder(out)
    with _writing_to(out):
        (out / "results.json").write_text(results_json(results), encoding="utf-8")
        (out / "junit.xml").write_text(junit_xml(results), encoding="utf-8")
        (page := out / "report.html").write_text(report_html(results), encoding="utf-8")
    return page


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise PlayproofError(f"Reports cannot be written to {out}: {reason}. Name another folder.") from error
