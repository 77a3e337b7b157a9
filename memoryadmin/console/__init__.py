"""The console, where a tenant's admins run it. It never shows what is kept about a person."""
