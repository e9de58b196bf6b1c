py_library(
