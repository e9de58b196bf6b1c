import api.shop.v1.order_pb2
import fastmath
import markup
