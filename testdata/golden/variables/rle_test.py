import errors
import rle_codec
