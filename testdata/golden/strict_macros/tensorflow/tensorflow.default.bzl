def tf_py_strict_test(**kwargs):
    native.py_test(**kwargs)

def cuda_py_strict_test(**kwargs):
    native.py_test(**kwargs)
