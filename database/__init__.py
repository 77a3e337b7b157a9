"""Django's database backends with what a busy server needs, and statements prepared once."""
