from tensorflow.audio import gen_decode_ops, gen_mixer_ops
from tensorflow.audio.ops import gen_resample_ops
