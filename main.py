"""Starts Smidgen. Worker processes import this file again, so it does nothing at the top."""

if __name__ == "__main__":
    from game.cli import main

    main()
