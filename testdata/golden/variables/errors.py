class Malformed(Exception):
    pass
