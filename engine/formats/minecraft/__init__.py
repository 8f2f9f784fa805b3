"""Minecraft builds: Sponge, Litematica and MCEdit schematics."""
