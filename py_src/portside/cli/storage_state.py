from .commands import Commands


def register(commands: Commands) -> None:
    pass
