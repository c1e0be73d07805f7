"""Reading an MLPClassifier, alone or at the end of a Pipeline."""
