"""`serve --demo`: sample tenants, and sign-in without a password. Nothing else imports it."""
