"""The Clusters tab: the list, the members of one, and the map."""
