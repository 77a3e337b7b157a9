"""Who is asking and what they may do: tenants, people, agents, credentials, scopes, pauses."""
