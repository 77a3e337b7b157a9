"""History search, exports, people's requests, verification, webhooks and backup."""
