"""The review queue, and the shared scopes that its reviewers look after."""
