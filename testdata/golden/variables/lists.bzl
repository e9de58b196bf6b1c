CODECS = ["hex", "rle"]
