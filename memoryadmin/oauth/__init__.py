"""The OAuth server through which an MCP app connects with nothing but an address.

django-oauth-toolkit keeps the apps' registrations and runs the protocol. Codes and tokens are
rows of ours (accounts/actions/oauth.py), so that they are hashed, audited and journalled like
every other credential. The page on which a person agrees is in the portal.
"""
