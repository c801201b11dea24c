"""The analyses of interactions at every level of a catalogue, as one corrected family."""
