"""What may go into a verdict or a checkpoint."""

import json

from playproof.agent_tools.testing.trial import require


def require_json(value: object, what: str) -> None:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        require(
            False,
            expected=f"{what} to be JSON-like",
            saw=f"{value!r}: {error}",
            fix="use only None, bool, finite numbers, str, list and dict.",
        )
