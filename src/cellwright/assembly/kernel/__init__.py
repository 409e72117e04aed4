"""The compiled simulation of an assembly station.

`floor`, `belief` and `outlook` hold what a controller knows, and only `known.apply` changes it. Rules and
features read that alone. `loop` alone reads the script.
"""
