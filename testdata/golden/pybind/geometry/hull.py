from geometry import _hull
