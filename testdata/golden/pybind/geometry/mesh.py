from geometry._hull import convex
