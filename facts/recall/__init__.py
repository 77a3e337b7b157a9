"""Giving facts to an agent: choosing them, wording the prompt, and recording what was given."""
