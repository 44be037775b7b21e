"""`portside check`: its rules, and its reports."""
