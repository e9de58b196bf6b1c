import base.runner
import fresh.cart
