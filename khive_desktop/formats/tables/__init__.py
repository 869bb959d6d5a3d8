"""Tables in text files and workbooks, and the layouts in which they hold a graph."""
