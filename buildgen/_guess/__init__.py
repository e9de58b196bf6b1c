"""Every guess from a name. No guess is proof: where something better is known, that decides."""
