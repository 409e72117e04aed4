"""Second opinions on the gantry kernel, which share no code with it."""
