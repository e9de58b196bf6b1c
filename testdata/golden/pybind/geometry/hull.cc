// The algorithm.
