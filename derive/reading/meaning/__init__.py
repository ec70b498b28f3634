"""What a claim and its givens mean when they stand together."""
