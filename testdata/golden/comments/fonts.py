SERIF = "Palatino"
