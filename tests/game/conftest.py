from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from engine import World
from game.session.opening import open_world
from game.settings.schema import Settings
from tests.support.builder import Builder


@pytest.fixture(scope="module")
def game(app, tmp_path_factory):
    from game.app.game import Game

    World.create(folder := tmp_path_factory.mktemp("tools"), terrain="flat").close()
    settings = (
        Settings()
        .changed("video", view_distance_m=64, automatic_detail=False)
        .changed("streaming", loaded_chunks=256)
        .changed("controls", guide=False)
    )
    game = Game(app, open_world(folder, settings), settings)
    app.win.active = False
    yield game
    game.session.close()
    game.surface.root.remove_node()
    app.win.active = True


@pytest.fixture
def builder(game):
    builder, context = Builder(game), game.session.context
    builder.settle()
    while game.session.state.undo():
        pass
    context.plane = context.symmetry = context.mask = context.selection = None
    context.snap, context.mode, context.rotation, context.slot, context.hotbar[1] = (
        1,
        "place",
        0,
        1,
        "brick",
    )
    context.snaps_to_builds, context.clock = True, lambda: builder.now
    context.random.seed(0)
    context.built.clear()
    builder.toolbox.take_named("Sphere brush")
    builder.toolbox.tools.update({kind: kind(context) for kind in builder.toolbox.tools})
    builder.take("Sphere brush")
    return builder


@pytest.fixture
def camera_on(app):
    from game.session.offscreen import OffscreenRenderer

    @contextmanager
    def camera_on(world, **video):
        world.close()
        settings = Settings().changed("video", **{"quality": "low", "view_distance_m": 64, **video})
        opened = open_world(world._state.folder, settings)
        camera = OffscreenRenderer(app, opened, settings)
        camera.see = lambda viewpoint, **style: np.asarray(
            camera.shoot(viewpoint, **{"hour": 11, **style})
        ).astype(int)
        try:
            yield camera
        finally:
            camera.world_view.scene.close()
            opened.close()

    return camera_on


@pytest.fixture
def cameras(camera_on):
    """Gives one camera at `low` and then at `high`, which spares starting its workers twice."""
    with ExitStack() as stack:

        def cameras(world, **video):
            camera = stack.enter_context(camera_on(world, **video))
            for quality in ("low", "high"):
                print("At", quality)
                camera._settings = camera._settings.changed("video", quality=quality)
                yield camera

        yield cameras
