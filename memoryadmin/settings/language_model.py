"""The optional language model, which writes summaries and proposes facts."""
