"""The work behind the commands, each tool written once for any puzzle."""
