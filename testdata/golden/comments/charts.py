KINDS = ["bar", "line"]
