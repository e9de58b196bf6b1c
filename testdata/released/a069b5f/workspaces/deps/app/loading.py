from injected import lazy_load

money = lazy_load("base.money")
