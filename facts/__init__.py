"""Facts and procedures: the gate, proposals, recall, prompt assembly, expiry and erasure."""
