"""Every named descriptor, and the grammar that joins them: `lbp+0.5*contrast`."""

import re
from dataclasses import dataclass

from texview.descriptors import cusano, hanbury, learned
from texview.descriptors.declaration import Descriptor
from texview.descriptors.parameters import Parameter, by_name
from texview.errors import TexviewError

DESCRIPTORS = {each.name: each for module in (learned, cusano, hanbury) for each in module.DESCRIPTORS}
PARAMETERS = by_name(*(parameter for each in DESCRIPTORS.values() for parameter in each.parameters))

_TERM = re.compile(r"\s*(?:(?P<weight>\d*\.?\d+)\s*\*)?\s*(?P<name>[\w-]+)\s*")


def parse(text: str) -> list[tuple[Descriptor, float]]:
    """The descriptors that `text` names, each with its weight."""
    parts = []
    for term in text.lower().split("+"):
        match = _TERM.fullmatch(term)
        if not match or match["name"] not in DESCRIPTORS:
            DESCRIPTOR.refuse(text)
        weight = float(match["weight"] or 1)
        if not 0.001 <= weight <= 1000:
            raise TexviewError(f"A weight in descriptor must be from 0.001 to 1000, not {weight:g}.")
        parts.append((DESCRIPTORS[match["name"]], weight))
    return parts


def spell(parts: list[tuple[Descriptor, float]]) -> str:
    plain = len(parts) == 1
    return "+".join(
        part.name if plain or weight == 1 else f"{weight:g}*{part.name}" for part, weight in parts
    )


@dataclass(frozen=True)
class DescriptorName(Parameter):
    @property
    def allowed(self) -> str:
        return f"one of {', '.join(DESCRIPTORS)}, or a sum such as lbp+0.5*contrast"

    def check(self, value: object) -> str:
        return spell(parse(str(self.default if value is None else value)))


DESCRIPTOR = DescriptorName("descriptor", "Descriptor", "robust", "How an image becomes a vector.")
