from nagori.memory.files.projection import document_of, paths_of


def files_of(memory):
    """Every file that a memory is shown as, by its path."""
    return {path: document_of(path, memory) for path in paths_of(memory)}
