"""Says what a removal takes with it, in the same words on pages and in commands."""


def removal_question(name: str, lost: list[str]) -> str:
    return f'Remove "{name}"{_with(lost)}?'


def removal_report(name: str, lost: list[str]) -> str:
    return f'Removed "{name}"{_with(lost)}.'


def _with(lost: list[str]) -> str:
    return f", and with it {'; '.join(lost)}" if lost else ""
