"""The one tokenizer, shared by search and learning."""

from docman.text.encoding import GAP, Encoded, Tokens, encode
from docman.text.words import is_unspaced, spans, words

__all__ = ["GAP", "Encoded", "Tokens", "encode", "is_unspaced", "spans", "words"]
