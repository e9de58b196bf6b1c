def py_strict_library(**kwargs):
    native.py_library(**kwargs)
