"""Turns people's files into a box: its contents, and a folder of its pictures. Knows no database."""

MODULE, SAVE, DRAFT, FILES = "module.vmod", "game.vsav", "draft", "files"
"""In the folder in which a box is built."""
CONTENTS = "contents"
"""There, and among a box's files, the one that the box's hash is made from."""
INDEX = "module"
"""Among a box's files, the one that gives the hash of each of its VASSAL module's by its path."""
