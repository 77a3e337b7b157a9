"""Every read of facts, proposals, recalls and receipts."""
