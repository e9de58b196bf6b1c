// Its bindings.
