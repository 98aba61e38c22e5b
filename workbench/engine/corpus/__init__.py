"""What a corpus is: documents, labels, targets, splits, edits and health."""
