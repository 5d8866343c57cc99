"""How hard to try. `pytest tests/faults --hypothesis-profile=long` takes minutes instead of seconds."""

from hypothesis import HealthCheck, Phase, settings

IS_LONG = settings.get_current_profile_name() == "long"


def seeded(quick, long, *, shrink=True):
    """The same examples on every run."""
    return settings(
        max_examples=long if IS_LONG else quick,
        phases=[Phase.explicit, Phase.generate, *[Phase.shrink] * shrink],
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
