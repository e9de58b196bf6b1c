import managed.b
