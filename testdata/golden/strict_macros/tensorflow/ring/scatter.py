from tensorflow.ring import device
