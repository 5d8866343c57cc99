import pytest

from playproof.agent_tools.adapters.sandbox import Sandbox
from playproof.agent_tools.vision import locate_text
from playproof.graphs.geometry import inside
from playproof.graphs.observations import Request


@pytest.mark.parametrize("scene", ["Menu", "Settings", "Shop", "Castle", "Results"])
def test_every_listed_text_is_found_on_its_control(scene):
    seen = Sandbox(scene=scene).observe(Request(ui=True, image=True))
    texts = [control for control in seen.controls if control.text]
    missed = [
        control.text
        for control in texts
        if not any(inside(each.center, control.box) for each in locate_text(seen.image, control.text).equals)
    ]
    assert texts
    assert missed == []
