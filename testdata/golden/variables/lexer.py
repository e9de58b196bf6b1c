import errors
