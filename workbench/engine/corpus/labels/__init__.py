"""The record of labels: what each text is labelled, and who labelled it."""
