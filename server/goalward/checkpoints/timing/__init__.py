"""Placing a turn's changes in time. `turn_steps` labels each by the calls' `windows` and the `sightings`."""
