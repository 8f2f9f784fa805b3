"""Edits as values: shapes, modes, clips and models. Nothing here touches a world."""
