"""One module for each suite, with `load(path) -> Iterator[Case]`."""

from benchmarks.external.loaders import helmet, locomo, longmemeval, personamem, ruler

LOADERS = {
    module.__name__.rpartition(".")[2]: module.load for module in (locomo, longmemeval, personamem, ruler, helmet)
}
