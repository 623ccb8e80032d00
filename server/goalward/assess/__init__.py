<<<<<<< Updated upstream
"""The one assessment of a piece of work: its checks, guards, proof and verdict."""
=======
"""Evidence that needs no model: checks and guards."""
>>>>>>> Stashed changes
