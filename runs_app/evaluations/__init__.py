"""What evaluations know apart from their transactions: checks, outcomes, statistics and reports."""
