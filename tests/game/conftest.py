import pytest

from engine import World
from game.opening import open_world
from game.settings import Settings
from tests.support.builder import Builder


@pytest.fixture(scope="module")
def game(app, tmp_path_factory):
    from game.app import Game

    World.create(folder := tmp_path_factory.mktemp("tools"), terrain="flat").close()
    settings = (
        Settings()
        .changed("video", view_distance_m=64, automatic_detail=False)
        .changed("streaming", loaded_chunks=256)
    )
    game = Game(app, open_world(folder, settings), settings)
    app.win.active = False
    yield game
    game.session.close()
    game.surface.root.remove_node()
    app.win.active = True


@pytest.fixture
def builder(game):
    builder, bench = Builder(game), game.session.bench
    builder.settle()
    while change := game.session.document.travel(-1):
        game.session.stage.notify(change)
    bench.plane = bench.symmetry = bench.mask = bench.selection = None
    bench.snap, bench.mode, bench.rotation, bench.slot, bench.hotbar[1] = 1, "place", 0, 1, "brick"
    builder.toolbox.tools.update({kind: kind(bench) for kind in builder.toolbox.tools})
    return builder
