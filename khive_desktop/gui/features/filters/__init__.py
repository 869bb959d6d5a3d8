"""The filters that the Map and the Library share."""
