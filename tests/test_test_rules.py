"""The rules in conftest.py, tried on a throwaway test suite."""

from pathlib import Path

import pytest

NEEDS_A_MISSING_PROGRAM = """
import pytest

def test_runs(): pass

@pytest.mark.needs("no-such-game")
def test_needs_a_game(): assert False
"""


@pytest.fixture
def run_suite(pytester, monkeypatch):
    def run(source, **environment):
        for name, value in {"CI": "", **environment}.items():
            monkeypatch.setenv(name, value)
        pytester.makeconftest(Path(__file__).with_name("conftest.py").read_text(encoding="utf-8"))
        pytester.makepyfile(source)
        return pytester.runpytest_inprocess("-rs", "-p", "no:asyncio")

    return run


def test_a_missing_program_skips_the_test_and_is_named(run_suite):
    result = run_suite(NEEDS_A_MISSING_PROGRAM)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["*not installed: no-such-game"])


@pytest.mark.parametrize("source", [NEEDS_A_MISSING_PROGRAM, "import pytest; pytest.importorskip('nowhere')"])
def test_in_ci_a_skip_fails_the_run(run_suite, source):
    result = run_suite(source, CI="true")
    assert result.ret != 0
    result.stdout.fnmatch_lines(["A skip fails the run in CI: *"])


def test_the_developers_own_settings_reach_no_fixture(run_suite):
    source = """
    import os, pytest

    @pytest.fixture(scope="module")
    def seen(): return dict(os.environ)

    def test_environment(seen):
        assert "PLAYPROOF_TARGET" not in seen
        assert "mine" not in (seen["PLAYPROOF_HOME"], os.environ["PLAYPROOF_HOME"])
    """
    run_suite(source, PLAYPROOF_TARGET="unity", PLAYPROOF_HOME="mine").assert_outcomes(passed=1)
