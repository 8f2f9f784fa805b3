"""What is compiled ahead is all that play needs, so nothing stops to compile later."""

import pytest

from game.bench.processes import apart
from game.tools.registry import TOOLS, Group
from tests.support.window import Window


def catch_up(window):
    """A window never settles once a spring runs or a fire burns."""
    window.frames()
    window.wait("context.caught_up and not context.lookout.busy")


@pytest.mark.slow
@pytest.mark.parametrize("terrain", ["hills", "valleys"])
def test_no_tool_or_view_needs_a_kernel_that_was_not_compiled_ahead(
    terrain, display, home, tmp_path
):
    def compiled():
        return {file.name for file in tmp_path.glob("kernels/*/*.kernel")}

    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    apart("launching.compile_everything", terrain, environment=cache)
    ahead = compiled()
    with Window(display, home, "w", "--terrain", terrain, "--seed", 1, **cache) as window:
        window.ask("from game.tools.registry import TOOLS; 0")
        window.settle()
        for n, group in enumerate(TOOLS.values()):
            if group is not Group.HIDDEN:
                window.ask(f"session.toolbox.cancel(); session.toolbox.take([*TOOLS][{n}]); 0")
                window.ask(f"player.yaw, player.pitch = {37 * n}, -30; 0")
                catch_up(window)
                window.do("click", 1 if group is Group.BRUSH else 3)
                catch_up(window)
                if window.ask("bool(game.menus.stack)"):
                    window.keys("Escape")
        window.keys("ctrl+z", "y")
        window.frames(30)
        assert window.ask("session.edited_at")
    late = sorted(compiled() - ahead)
    assert ahead and not late, late
