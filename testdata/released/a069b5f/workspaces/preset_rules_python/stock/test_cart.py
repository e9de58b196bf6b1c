import python.runfiles
