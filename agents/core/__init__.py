"""What a policy is, and the one loop that plays it."""
