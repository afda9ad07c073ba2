"""Many runs from one file: `plan` reads it, and `sweeping` searches and trains what is not done."""
