from tensorflow.core.framework import shape_pb2
from tensorflow.trace import clock_pb2, span_pb2
