"""How much work does a first `zeref import` leave for a person? Every conflict counts, whether it is real or not."""

from benchmarks.real.observations import Observation


def measure(checkout, labels):
    memory = checkout.new_memory(labels["commit"])
    result = memory.import_notes()
    claims = result.stored + result.conflict
    conflicts = memory.conflicts()
    places = ", ".join(conflict.incoming.evidence[0].ref for conflict in conflicts)
    yield Observation("conflicts among the claims", len(conflicts), claims, fault=places)
    yield Observation("pairs to compare among the claims", result.close_pairs, claims)
