import hex_codec
import lexer
