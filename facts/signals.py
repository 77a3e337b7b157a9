from django.dispatch import Signal

# Sent inside an erasure's transaction, with `erasure` and `preview`, to the stores above this
# app. A receiver returns {store name: count}, and removes nothing when `preview` is true.
erasing = Signal()
