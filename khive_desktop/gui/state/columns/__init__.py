"""Any fact about records as a column of arrays, aligned with the snapshot: to sort, group, count and filter by."""
