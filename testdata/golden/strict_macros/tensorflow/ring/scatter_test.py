from tensorflow.ring import scatter
