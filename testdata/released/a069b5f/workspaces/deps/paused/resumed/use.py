import base.money
