"""One module for each shape of file. Each gives rows under the file's own column names."""
