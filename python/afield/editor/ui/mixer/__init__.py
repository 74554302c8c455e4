"""The panels that a set is played from: the mixer, the presets and the cue's bar."""
