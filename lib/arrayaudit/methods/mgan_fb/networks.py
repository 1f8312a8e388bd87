"""The generator and the discriminator, as Keras models.

Noise and dropout masks are inputs, drawn by the caller, so that a seed means the same in any trace.
"""

from typing import Any

from arrayaudit.methods.backend import keras, ops
from arrayaudit.methods.mgan_fb.layers import BatchNorm, Convolution, Dense, SqueezeAndExcite
from arrayaudit.methods.mgan_fb.sizes import CONVOLUTIONS, HIDDEN, LATENT, SLOPE

layers = keras.layers


def _inputs(**sizes: int) -> dict[str, Any]:
    return {name: keras.Input((size,), name=name) for name, size in sizes.items()}


def _conditioning(one_hot: Any) -> Any:
    return Dense(HIDDEN, use_bias=False, name="conditioning")(one_hot)


def encoder(genes: int, classes: int = 0, convolutional: bool = True) -> Any:
    """The paper's 11 layers, from standardised samples (and ``classes``, if any) to codes."""
    inputs = _inputs(x=genes, counted=1, kept=HIDDEN, **{"condition": classes} if classes else {})
    x, counted = inputs["x"], inputs["counted"]
    if convolutional:
        x = layers.Reshape((genes, 1))(x)
        for window, filters in CONVOLUTIONS:
            x = Convolution(filters, window)(x)
            x = layers.LeakyReLU(SLOPE)(BatchNorm(name=f"filter_norm_{filters}")(x, counted))
        x = layers.Flatten()(SqueezeAndExcite()(x))
    x = Dense(HIDDEN, use_bias=False, name="wide")(x)
    if classes:
        x += _conditioning(inputs["condition"])
    x = layers.LeakyReLU(SLOPE)(BatchNorm()(x, counted))
    return keras.Model(inputs, Dense(LATENT)(x * inputs["kept"]))


def discriminator(genes: int, classes: int, convolutional: bool = True) -> Any:
    """An encoder that sees no label, giving its features and logits for each class and "fake"."""
    body = encoder(genes, convolutional=convolutional)
    logits = Dense(classes + 1, name="softmax")(body.output)
    return keras.Model(body.input, [body.output, logits])


def decoder(genes: int, classes: int, convolutional: bool = True) -> Any:
    """From codes and their classes to samples in [-1, 1], which start out at the mean profile."""
    inputs = _inputs(code=LATENT, condition=classes, mean=genes)
    x = Dense(HIDDEN)(inputs["code"]) + _conditioning(inputs["condition"])
    x = Dense(genes, name="wide")(layers.ReLU()(x))
    if convolutional:
        (window, filters), (last_window, last_filters) = CONVOLUTIONS
        x = layers.Reshape((genes // last_filters, last_filters))(x)
        x = Convolution(filters, last_window, transposed=True)(x)
        x = Convolution(1, window, transposed=True)(layers.LeakyReLU(SLOPE)(x))
        x = layers.Flatten()(x)
    return keras.Model(inputs, ops.tanh(x + ops.arctanh(0.99 * inputs["mean"])))
