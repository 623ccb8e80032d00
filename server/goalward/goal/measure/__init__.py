"""Goals that are numbers: reading one, what it must reach, and which tree has done best."""
