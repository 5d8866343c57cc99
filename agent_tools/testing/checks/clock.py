"""Frames and time mean what the verify loop takes them to mean."""

from itertools import pairwise

from playproof.agent_tools.testing.trial import SETTLE, Trial, require


def clock_only_goes_forward(trial: Trial) -> None:
    seen = [trial.look()]
    trial.adapter.wait(SETTLE)
    seen.append(trial.look())
    trial.perform()
    seen.append(trial.look())
    for name in ("frame", "time"):
        ticks = [getattr(each, name) for each in seen]
        if set(ticks) == {None} and not trial.can.time:
            continue
        require(
            None not in ticks and ticks[0] < ticks[1] and all(a <= b for a, b in pairwise(ticks)),
            expected=f"`{name}` to rise during a wait and never to fall",
            saw=f"{ticks} at the start, after waiting and after the input",
            fix="count from the game's start. Without `time`, a game that has no clock may always give None.",
        )


def freezing_stops_the_game(trial: Trial) -> None:
    trial.adapter.freeze(True)
    frozen = trial.snapshot()
    trial.adapter.wait(SETTLE)
    later = trial.snapshot()
    require(
        later == frozen,
        expected=f"a frozen game to stay at {frozen}",
        saw=later,
        fix="`freeze(True)` must stop frames, time and the game before it returns.",
    )
    trial.adapter.freeze(False)
    require(
        trial.until(lambda: trial.look().frame != frozen["frame"]),
        expected="frames to run again after `freeze(False)`",
        saw=f"still frame {frozen['frame']}",
        fix="let the game run on.",
    )


def stepping_runs_exact_frames(trial: Trial) -> None:
    trial.adapter.freeze(True)
    for count in (1, 7):
        start = trial.look().frame or 0
        trial.adapter.step_frames(count)
        frames = [trial.look().frame]
        trial.adapter.wait(SETTLE)
        frames.append(trial.look().frame)
        require(
            frames == [start + count] * 2,
            expected=f"frame {start + count} after stepping {count} from {start}",
            saw=f"{frames[0]}, and {frames[1]} after a wait",
            fix="`step_frames` returns when exactly that many have run, and leaves the game frozen.",
        )


def time_is_unscaled(trial: Trial) -> None:
    trial.adapter.set_time_scale(0)
    start = trial.look().time or 0
    trial.adapter.wait(SETTLE)
    passed = (trial.look().time or 0) - start
    trial.adapter.set_time_scale(1)
    require(
        passed >= SETTLE / 2,
        expected=f"about {SETTLE} s to pass during a wait that long at time scale 0",
        saw=f"{passed:g} s",
        fix="report unscaled time. Menus often set the scale to 0, and timeouts must still run.",
    )


def time_scale_reaches_the_game(trial: Trial) -> None:
    path = trial.example.ticking
    for scale in (0, 1):
        trial.adapter.set_time_scale(scale)
        before = trial.snapshot()[f"value {path}"]
        trial.adapter.wait(SETTLE)
        after = trial.snapshot()[f"value {path}"]
        require(
            (after != before) == bool(scale),
            expected=f"{path!r} to {'change' if scale else 'stand still'} at time scale {scale}",
            saw=f"{before!r}, then {after!r}",
            fix="`set_time_scale` must scale the game's own clock.",
        )
