"""The portal, where a person sees, corrects, pauses and erases what is kept about them."""
