import google.protobuf
from absl import flags
