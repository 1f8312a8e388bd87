"""MGAN-FB's fixed sizes. The paper gives only the code's; its table of layers was not available."""

LATENT, HIDDEN = 32, 32
# (window and stride, filters). Neighbouring genes need not be alike, so there are as many filters
# as a window has values: the profile gets shorter without having to lose any gene.
CONVOLUTIONS = [(8, 8), (2, 16)]
SLOPE = 0.2
REAL_BATCH, GENERATED_BATCH, STEPS_PER_ROUND = 32, 8, 10
