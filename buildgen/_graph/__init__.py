"""Graph algorithms that know nothing of Bazel. None recurses, as a chain can be very long."""
