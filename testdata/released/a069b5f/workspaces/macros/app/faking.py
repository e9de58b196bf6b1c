import made.fake
