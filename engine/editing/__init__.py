"""Edits as values: shapes, modes and the clipboard. Nothing here touches a world."""
