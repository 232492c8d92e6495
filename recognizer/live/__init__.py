"""The running recognizer's parts: messages in, a committed log row, an unlock out."""
