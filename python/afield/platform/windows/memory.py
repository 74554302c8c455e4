"""A process's memory maps, of which Windows allows it any number."""


def share_of_maps(pid: int) -> float:
    return 0.0
