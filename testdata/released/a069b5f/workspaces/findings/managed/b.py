import managed.a
