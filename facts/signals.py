"""How the stores above this app take part in an erasure."""

from django.dispatch import Signal

# Sent inside an erasure's transaction, with `erasure`, `preview`, and the passages `found`.
# A receiver returns {store name: count}, and removes nothing when `preview` is true.
erasing = Signal()

# Sent with `tenant`, `sought` and `person` when a search for copies reads that person's texts.
# A receiver returns a list of `facts.erasure.texts.Text`.
searching = Signal()
