"""Django's database backends, with what a busy server needs added."""
