from django.dispatch import Signal

# Sent inside the transaction, with `scope` and `holder` (a Person or an Agent), so that the
# apps above can drop what was derived from the scope's facts.
access_withdrawn = Signal()

# Sent inside the transaction, with `tenant`, once a person's restriction has been lifted.
restriction_lifted = Signal()
