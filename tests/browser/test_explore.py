"""What the explorer makes of a page."""

from playproof.agent_tools import connect
from playproof.evals.explore.views import view_of_list


def test_a_page_says_which_links_lead_out_and_which_covers_are_unseen(shared):
    with connect(shared.visit("arcade.html"), keep_frames=False) as game:
        view = view_of_list(None, game.controls(), game.capabilities.inputs, ())
        moves = {move.name: move for move in view.moves.values()}
        assert (list(view.left_alone), set(moves)) == (["Our other games"], {"Top", "Difficulty"})
        assert [(it.name, it.control.cover_is_unseen) for it in view.covered] == [
            ("Gallery", True),
            ("Scores", None),
        ]
        game.verify(moves["Difficulty"].action)
        assert "Hard" in [each.value for each in game.controls()]
