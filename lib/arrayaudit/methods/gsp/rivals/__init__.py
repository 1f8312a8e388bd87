"""The searches that GSP was compared with. docs/gsp.md says how far each is known."""

from arrayaudit.methods.gsp.rivals.baselines import AllGenes, RandomSearch
from arrayaudit.methods.gsp.rivals.bee_colony import MABCSelector
from arrayaudit.methods.gsp.rivals.genetic import GASelector, IGGASelector
from arrayaudit.methods.gsp.rivals.simplified_swarm import IGISSOSelector
from arrayaudit.methods.gsp.rivals.swarms import EPSOSelector, IBPSOSelector, PSOSelector

__all__ = [
    "AllGenes",
    "EPSOSelector",
    "GASelector",
    "IBPSOSelector",
    "IGGASelector",
    "IGISSOSelector",
    "MABCSelector",
    "PSOSelector",
    "RandomSearch",
]
