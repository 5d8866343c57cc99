"""On real scheduler and worker processes. Each worker has its own working folder, home and secret."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
from collections import Counter, deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import dask
import psutil
import pytest
from distributed import Client, LocalCluster
from PIL import Image

from playproof.agent_tools import connect
from playproof.evals.attempt import Attempt
from playproof.evals.batch.cluster import dispatch, evidence, link, parcel, run_on_cluster
from playproof.evals.batch.jobs import CRASHED, TIMED_OUT, Job
from playproof.evals.batch.keeper import is_alive
from playproof.evals.results import Entry, ScenarioResult
from playproof.evals.scenarios import Place, load_scenarios
from playproof.evals.scenarios.model import Agent
from playproof.graphs.errors import PlayproofError
from playproof.graphs.verdict import Verdict
from support import cluster_games

pytestmark = pytest.mark.xdist_group("cluster")

SHOP = {"click": "Shop", "expect": {"text": "Sword"}}
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.05)
    return found


def start(program, *arguments, folder, playproof=True):
    folder.mkdir()
    env = os.environ | {"PLAYPROOF_HOME": str(folder / "home"), "WORD": "the-workers-word"}
    env |= dict.fromkeys(["HOME", "DASK_TEMPORARY_DIRECTORY"], str(folder))
    python = [sys.executable]
    if playproof:
        shutil.copy(cluster_games.__file__, folder)
    else:  # Playproof is installed through a .pth file, which -S leaves unread.
        python, env["PYTHONPATH"] = [sys.executable, "-S"], sysconfig.get_path("purelib")
    with (folder / "output").open("w") as output:
        command = [*python, "-m", f"distributed.cli.dask_{program}", *arguments, *LOCAL]
        return psutil.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)


def end(process):
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):
            each.kill()
    process.wait(30)


class Cluster:
    """Two workers of two threads, whose nannies replace them. The scheduler has no Playproof."""

    def __init__(self, root):
        self.root, file = root, str(root / "scheduler.json")
        joins = ["--scheduler-file", file]
        self.processes = [start("scheduler", "--port", "0", *joins, folder=root / "s", playproof=False)]
        self.processes += [start("worker", "--nthreads", "2", *joins, folder=root / w) for w in ("w1", "w2")]

    def is_clean(self):
        ours = [each for nanny in self.processes[1:] for w in nanny.children() for each in w.children()]
        return not any(map(is_alive, ours)) and not list(self.root.rglob("playproof-*"))


@pytest.fixture(scope="module")
def _cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        until((file := cluster.root / "scheduler.json").exists)
        with Client(scheduler_file=str(file), set_as_default=False) as cluster.client:
            cluster.address = cluster.client.scheduler.address
            yield cluster
    finally:
        for process in cluster.processes:
            end(process)


@pytest.fixture
def cluster(_cluster):
    _cluster.client.wait_for_workers(2, timeout=120)
    return _cluster


class Suite:
    def __init__(self, write):
        self._write, self.marks = write, Path("marks").absolute()
        write("", "marks/hold")
        shutil.copy(cluster_games.__file__, ".")

    def add(self, name, does="", **keys):
        settings = {"marks": str(self.marks), "name": name, "does": does}
        scenario = {"target": "cluster_games:Game", "settings": settings, "steps": [SHOP]} | keys
        self._write(json.dumps(scenario), f"suite/{name}.yaml")

    def jobs(self, **choices):
        scenarios = load_scenarios(["suite"], **choices)
        return [Job(n, each, 0, Path("out", each.name)) for n, each in enumerate(scenarios)]

    def starts(self, name):
        """The pids of each time that its game was started."""
        return [json.loads(mark.read_text()) for mark in sorted(self.marks.glob(f"{name}.*"))]

    def release(self):
        (self.marks / "hold").unlink()


@pytest.fixture
def suite(write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("WORD", "the-clients-word")
    return Suite(write)


def by_name(finished):
    results = [result for _, result in finished]
    assert len({each.name for each in results}) == len(results)
    return {each.name: each for each in results}


def have_ended(pids, *roles):
    with suppress(psutil.NoSuchProcess):
        return not any(
            psutil.pid_exists(pids[role]) and is_alive(psutil.Process(pids[role])) for role in roles
        )


def test_pictures_go_out_evidence_comes_back_and_secrets_stay(cluster, suite):
    with connect("sandbox") as game:
        shot, controls = game.see(), game.controls()
    picture = Path("shop.png").absolute()
    Image.open(shot.path).crop(next(c.box for c in controls if c.text == "Shop")).save(picture)
    suite.add("picture", f"remove {picture}", steps=[SHOP | {"click": {"image": str(picture)}}])
    typing = {"type": {"secret": "WORD", "into": "Hero name"}}
    suite.add("secret", steps=[{"click": "Settings", "expect": {"scene": "Settings"}}, typing])
    suite.add("task", steps=[], goal="Open the shop.", success=[{"text": "Sword"}], solution=[SHOP])
    jobs = suite.jobs(agent="reference")
    assert b"the-clients-word" not in b"".join(map(parcel.pack, jobs))

    results = by_name(run_on_cluster(jobs, cluster.address, None))

    assert [each.explanation() for each in results.values()] == [[], [], []]
    assert str(cluster.root) not in json.dumps([each.as_data() for each in results.values()])
    verdict = results["picture"].entries[0].verdict
    assert (verdict.status, verdict.via, picture.exists()) == ("verified", "template", False)
    assert verdict.step["click"]["image"] == str(picture)
    assert Path(verdict.files["after"]).parent == Path("out/picture").absolute()
    assert Image.open(verdict.files["after"]).size == Image.open(shot.path).size
    assert "knowing the-workers-word" in Path(results["picture"].game["log"]).read_text()
    assert "knowing <secret WORD>" in Path(results["secret"].game["log"]).read_text()
    assert load_scenarios([results["task"].attempt.recording])[0].steps
    until(cluster.is_clean)
    assert not list(cluster.root.glob("*/home"))


def test_a_crash_and_a_time_out_are_results_as_they_are_locally(cluster, suite):
    suite.add("crash", "crash")
    suite.add("hang", "hang")
    crash, hang = suite.jobs()
    ((_, crashed),) = run_on_cluster([crash], cluster.address, None)
    ((_, hung),) = run_on_cluster([hang], cluster.address, 0.5)
    assert crashed.error == f"{CRASHED}: its worker process exited with code 3."
    assert len(suite.starts("crash")) == 1
    assert "in w" in Path("out/crash/game.log").read_text()
    assert hung.error.startswith(TIMED_OUT)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_the_command_survives_a_killed_worker_and_resumes_after_ctrl_c(cluster, suite):
    suite.add("a")
    suite.add("b", "hang")
    command = [sys.executable, "-m", "playproof.cli", "run", "suite", "--out", "out", "--json"]
    command += ["--dask", cluster.address, "--resume"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

    with subprocess.Popen(command, **pipes) as run:
        try:
            until(lambda: suite.starts("b") and Path("out/01-a/game.log").exists())
            psutil.Process(suite.starts("b")[0]["dask"]).kill()
            first, second = until(lambda: len(starts := suite.starts("b")) == 2 and starts)
            until(lambda: have_ended(first, "ours", "game"))
            run.send_signal(signal.SIGINT)
            stopped, said = run.communicate(timeout=120)
        finally:
            run.kill()
    assert [each["error"] for each in json.loads(stopped)["scenarios"]] == [None, "The run was stopped."]
    assert "Traceback" not in said
    until(lambda: have_ended(second, "ours", "game"), 60)

    suite.release()
    resumed = subprocess.run(command, timeout=240, **pipes)
    assert resumed.returncode == 0, resumed.stderr
    assert [each["name"] for each in json.loads(resumed.stdout)["scenarios"]] == ["a", "b"]
    assert (len(suite.starts("a")), len(suite.starts("b"))) == (1, 3)
    assert "data:image/jpeg" in Path("out/report.html").read_text(encoding="utf-8")
    until(cluster.is_clean)


def test_a_scenario_that_keeps_killing_workers_fails_alone(cluster, suite):
    suite.add("a-deadly", "kill dask")
    for name in "bc":  # One of them shares its worker, and is under way when that dies.
        suite.add(name, "hang")
    finished = run_on_cluster(suite.jobs(), cluster.address, None)
    with ThreadPoolExecutor(1) as thread:
        results = thread.submit(by_name, finished)
        try:
            until(lambda: len(suite.starts("a-deadly")) == 1)
        finally:
            suite.release()
    outcomes = {name: each.outcome for name, each in results.result().items()}
    assert outcomes == {"a-deadly": "error", "b": "passed", "c": "passed"}
    assert "3 Dask workers were lost" in results.result()["a-deadly"].error
    assert len(suite.starts("a-deadly")) == 3


def test_only_as_many_jobs_are_sent_as_there_are_threads(cluster, suite, monkeypatch):
    sent = []
    monkeypatch.setattr(link.Link, "start", lambda _, worker, *rest: sent.append(worker) or Future())
    suite.add("a")
    (job,) = suite.jobs()
    rounds = iter(range(3))
    monkeypatch.setattr(dispatch, "wait", lambda *_: next(rounds))
    with pytest.raises(RuntimeError, match="StopIteration"):
        next(run_on_cluster([replace(job, number=n) for n in range(1000)], cluster.address, None))
    assert sorted(Counter(sent).values()) == [2, 2]


def test_a_paused_worker_finishes_what_it_started_and_gives_back_the_rest(cluster, suite):
    suite.add("a", "hang")
    suite.add("b")
    under_way, late = suite.jobs()

    def pause(address, status="paused"):
        def change(dask_worker):
            dask_worker.memory_manager.memory_pause_fraction = False  # Or it would soon carry on.
            dask_worker.status = type(dask_worker.status)[status]

        cluster.client.run(change, workers=[address])

    def start(worker, *rest):
        if len(sent) == 1:  # The second job's worker pauses just as it is chosen.
            pause(worker)
        sent.append(worker)
        return connected.start(worker, *rest)

    def workers():
        looks.append(connected.workers())
        return looks[-1]

    def run(job):
        return thread.submit(list, dispatch._Dispatcher(hasty, deque([job]), None).run())

    sent, looks, hasty = [], [], SimpleNamespace(start=start, workers=workers, patience=0)
    with link.Link(cluster.address) as connected, ThreadPoolExecutor(1) as thread:
        try:
            finished = run(under_way)
            until(lambda: suite.starts("a") and looks[-1][sent[0]].busy)
            pause(sent[0])
            until(lambda: sum(not look[sent[0]].threads for look in looks) > 2)
            hasty.patience = 120  # Its result needs time to arrive.
            suite.release()
            assert by_name(finished.result(120))["a"].passed
            pause(sent[0], "running")
            until(lambda: connected.workers()[sent[0]].threads)

            hasty.patience = 0
            assert by_name(run(late).result(120))["b"].passed
        finally:
            for address in sent:
                pause(address, "running")
    assert (len(sent), sent[1] != sent[2]) == (3, True)
    assert (len(suite.starts("a")), len(suite.starts("b"))) == (1, 1)


def test_a_worker_says_what_it_lacks(cluster, suite, write, monkeypatch):
    def complaint(**keys):
        suite.add("a", **keys)
        with pytest.raises(
            PlayproofError, match=r"The Dask worker tcp://\S+ cannot run suite.a.yaml"
        ) as error:
            list(run_on_cluster(suite.jobs(), cluster.address, None))
        return str(error.value)

    write("from cluster_games import Game", "only_here.py")
    assert "No module named 'only_here'" in complaint(target="only_here:Game")
    monkeypatch.setenv("PIN", "4711")
    assert "It lacks PIN" in complaint(steps=[{"type": {"secret": "PIN"}}])
    monkeypatch.setenv("PLAYPROOF_FAULTS", '["dead_button"]')
    assert "It lacks PLAYPROOF_FAULTS" in complaint(target="sandbox", settings={})
    monkeypatch.setattr(link, "edition", lambda: "0.0.1")
    assert "but this machine has 0.0.1" in complaint()
    assert not suite.starts("a")


def test_a_cluster_that_cannot_serve_is_named_in_time(suite, tmp_path):
    suite.add("a")
    jobs = suite.jobs()

    def fails(address, match):
        with pytest.raises(PlayproofError, match=match):
            list(run_on_cluster(jobs, address, None))

    impatient = {"distributed.comm.timeouts.connect": "1s"}
    with closing(socket.create_server(("127.0.0.1", 0))) as silent, dask.config.set(impatient):
        fails(f"tcp://127.0.0.1:{silent.getsockname()[1]}", "No Dask scheduler answers")
    where = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=0, **where, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as empty:
        with link.Link(empty.scheduler_address) as connected:
            connected.patience = 1
            with pytest.raises(PlayproofError, match="no running worker for 1 s"):
                list(dispatch._Dispatcher(connected, deque(jobs), None).run())
        bare = start("worker", empty.scheduler_address, "--no-nanny", folder=tmp_path / "w", playproof=False)
        try:
            fails(empty.scheduler_address, "No module named 'playproof.*Install Playproof")
        finally:
            end(bare)


def test_what_cannot_travel_is_refused_before_anything_runs(suite, monkeypatch):
    def refused(job, match):
        with pytest.raises(PlayproofError, match=match) as error:
            next(run_on_cluster([job], "never://used", None))
        assert "the-clients-word" not in str(error.value)

    suite.add("a", goal="Shop.", success=[{"text": "Sword"}], steps=[{"type": {"secret": "WORD"}}])
    (job,) = suite.jobs(agent="idle")
    scenario, task = job.scenario, job.scenario.task
    for change, match in [
        ({"target": "unity"}, "may reach a game that others drive"),
        ({"task": replace(task, goal="Say the-clients-word.")}, "spells out the secret WORD"),
        ({"task": replace(task, agent=Agent(factory=print))}, "by name"),
    ]:
        refused(replace(job, scenario=replace(scenario, **change)), match)
    monkeypatch.setitem(sys.modules, "distributed", None)
    refused(job, r'pip install "\.\[dask\]"')


def test_a_workers_names_and_paths_stay_inside_the_folder(tmp_path):
    folder, private = tmp_path / "out" / "job", tmp_path / "private.png"
    private.write_bytes(b"mine")
    names = ["../../private.png", str(private), "..\\..\\x", "C:x", "nul.txt", "a/b.png", "x?", "x*"]
    files = {"before": "D:\\w\\a\\b.png", "after": str(private)}
    verdict = Verdict(status="verified", message="See D:\\w\\a\\b.png.", advice="", files=files)
    result = ScenarioResult(
        "a", "a.yaml", "sandbox", 1, [Entry("step", 0, Place("a.yaml"), "", verdict, True)]
    )
    result.game, result.attempt = {"log": "D:\\other.log"}, Attempt(goal="", recording=str(private))
    sent = evidence.collect(result, tmp_path / "none", {})
    sent |= {"folder": "D:\\w", "separator": "\\", "files": dict.fromkeys(names, b"theirs")}

    result = evidence.receive(sent, folder, "w1")

    theirs = [path for path in tmp_path.rglob("*") if path.is_file() and path.read_bytes() == b"theirs"]
    assert [folder in path.parents for path in theirs] == [True] * len(names)
    assert private.read_bytes() == b"mine"
    assert result.entries[0].verdict.files == {"before": str(folder / "a" / "b.png")}
    assert result.entries[0].verdict.message == f"See {folder / 'a' / 'b.png'}."
    assert result.attempt.recording is None
    assert result.game["log"].startswith("not brought back from the Dask worker w1")


def test_files_beyond_the_limit_are_listed_not_sent(tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_BYTES", 10)
    (tmp_path / "huge.log").write_bytes(b"x" * 10)
    (tmp_path / "small.png").write_bytes(b"x")
    files = evidence.collect(ScenarioResult("a", "a.yaml", "sandbox", 0), tmp_path, {})["files"]
    assert files.keys() == {"small.png", evidence.LEFT_OUT}
    assert b"huge.log: 10 bytes" in files[evidence.LEFT_OUT]
