"""`make bench`: Portside and its peers in one run, on the same documents."""
