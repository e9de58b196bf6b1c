import made.gen_math
import made.order_pb2
