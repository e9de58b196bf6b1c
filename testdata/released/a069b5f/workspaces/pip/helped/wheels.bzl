def wheels(names):
    return ["@wheels//" + name for name in names]
