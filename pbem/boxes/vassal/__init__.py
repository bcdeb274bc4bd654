"""Reads a VASSAL module into a box. It runs none of the module's Java or scripts."""
