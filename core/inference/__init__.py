"""How uncertain a figure is: intervals, shuffles, and the data still needed."""
