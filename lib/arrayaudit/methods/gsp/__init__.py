"""Gene Selection Programming (Alanni et al. 2019) and the searches it was compared with."""
