"""The compiled simulation of a gantry line.

The controller's half (`known`, `parts`, `traffic`, `drain`, `mask`, `guard`, `jobs`, `rules`, `features`)
takes only the line and what is known of it. The plant's half (`plant`, `failures`, `calendar`, `chance`)
holds what is hidden. `loop` joins the two, and `entry` is what Python calls.
"""
