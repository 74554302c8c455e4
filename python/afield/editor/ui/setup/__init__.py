"""The panels of the view for setting up: devices and outputs, and projection."""
