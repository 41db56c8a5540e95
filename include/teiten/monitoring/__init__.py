"""Health: the checks' verdicts, incidents, the digest and the board's figures."""
