"""The pixel locator beside RapidOCR's defaults and Airtest, on a folder of labelled screenshots."""

from playproof.evals.benchmarks.vision.corpus import load_corpus
from playproof.evals.benchmarks.vision.peers import start_peers
from playproof.evals.benchmarks.vision.rows import Row, tabulate
from playproof.evals.benchmarks.vision.trials import Trial, run_trials

__all__ = ["Row", "Trial", "load_corpus", "run_trials", "start_peers", "tabulate"]
