"""What runs in a job: generating, testing and triaging."""
