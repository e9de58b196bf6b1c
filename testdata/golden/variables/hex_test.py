import hex_codec
