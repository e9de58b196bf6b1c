local_java_repository = lambda **_: None
