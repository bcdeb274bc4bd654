"""The games that ship with pbem. Each is found through the `pbem.games` entry-point group."""
