"""The names of the networks that can score a face at the door."""

from typing import Literal, get_args

Method = Literal["anfis", "prbf", "fuzzy-rbf"]
METHODS: tuple[Method, ...] = get_args(Method)
