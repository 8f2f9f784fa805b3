"""Runs the real command line, and between frames evaluates the Python that a test sends in."""

import json
import queue
import sys
import threading
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[2])


def main():
    from game import cli
    from game.app import launch

    requests, run = queue.SimpleQueue(), launch._run
    threading.Thread(target=lambda: [requests.put(line) for line in sys.stdin], daemon=True).start()

    def run_with_probe(game):
        frame, names = game.frame, {"game": game}

        take_events, names["buttons"] = game.keyboard.take_events, 0

        def take_and_count():
            events = take_events()
            names["buttons"] += sum(event.key.startswith(("mouse", "wheel")) for event in events)
            return events

        def frame_and_answer():
            frame()
            if not requests.empty():  # one a frame, so that a test can count frames by asking
                session = game.session
                names.update(session=session, player=session.player, context=session.context)
                *statements, expression = json.loads(requests.get()).split(";")
                exec(";".join(statements), names)
                print("=", json.dumps(eval(expression.strip(), names), default=repr), flush=True)

        game.frame, game.keyboard.take_events = frame_and_answer, take_and_count
        run(game)

    launch._run = run_with_probe
    cli.main()


if __name__ == "__main__":
    main()
