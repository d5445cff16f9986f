"""The versioned result: numbers and codes, with no prose of ours and no patient rows."""
