import pytest
from debugger.editor import Editor
from debugger.target import Target, compile_program


@pytest.fixture
def game(request):
    """Flow.cs on Mono. An indirect parameter says how to compile it; a module may bring another game."""
    with Target(compile_program("Flow.cs", **getattr(request, "param", {}))) as target:
        target.expect("ready")
        yield target


@pytest.fixture
def editor(game):
    with Editor() as editor:
        editor.attach(game).ask("configurationDone")
        yield editor
