"""Turns view blocks into plain text and SVG. Knows no particular game."""
