def open_default():
    return []
