"""From a failed test to a finding: reduced, blamed, merged and ready to file."""
