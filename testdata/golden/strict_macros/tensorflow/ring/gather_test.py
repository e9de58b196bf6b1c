from absl.testing import parameterized

from tensorflow.ring import device, gather
