"""The one assessment of a piece of work: its checks, guards, proof and verdict."""
