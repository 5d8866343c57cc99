"""Many runs at once: repeats, worker processes, a cluster, and carrying on after a kill."""
