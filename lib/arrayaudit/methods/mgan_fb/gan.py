"""The GAN as pure functions of its weights, so that one trace serves every fold of one shape."""

from typing import Any, NamedTuple

import numpy as np

from arrayaudit.methods.backend import Compiled, ops, tree
from arrayaudit.methods.mgan_fb import losses, networks
from arrayaudit.methods.mgan_fb.sizes import HIDDEN, LATENT
from arrayaudit.methods.mgan_fb.standardiser import Standardiser

# By the name of the network.
Weights = dict[str, list[Any]]


class Batch(NamedTuple):
    """Real samples, of which the generator copies the first ``len(noise)``."""

    x: Any
    one_hot: Any
    targets: Any  # for the softmax, over the classes and "fake"
    noise: Any
    kept: Any  # dropout masks, for the real samples and then the generated ones


class GAN:
    """Holds the networks' structure. Their weights are arguments, and are never kept here.

    Without ``encoder_decoder`` it is a plain conditional GAN: dense networks, and noise for a code.
    """

    def __init__(self, genes: int, classes: int, encoder_decoder: bool) -> None:
        self.networks = {
            "discriminator": networks.discriminator(genes, classes, encoder_decoder),
            "decoder": networks.decoder(genes, classes, encoder_decoder),
        }
        if encoder_decoder:
            for name in ("encoder", "second encoder"):
                self.networks[name] = networks.encoder(genes, classes)
        self.features, self.generate = Compiled(self._features), Compiled(self._decode)

    def first_weights(self, rng: np.random.Generator) -> Weights:
        return {
            name: [
                _first_value(v.path, v.shape, rng).astype(np.float32)
                for v in model.trainable_weights
            ]
            for name, model in self.networks.items()
        }

    def run(self, name: str, weights: Weights, x: Any, **inputs: Any) -> tuple[Any, list[Any]]:
        """An encoder's output in training, and the batch statistics behind it."""
        model, rows = self.networks[name], x.shape[0]
        defaults = {"x": x, "counted": ops.ones((rows, 1)), "kept": ops.ones((rows, HIDDEN))}
        unused = [ops.zeros(variable.shape) for variable in model.non_trainable_weights]
        return model.stateless_call(weights[name], unused, defaults | inputs, training=True)

    def encode(self, weights: Weights, x: Any, one_hot: Any, **inputs: Any) -> Any:
        if "encoder" not in self.networks:
            return ops.zeros((x.shape[0], LATENT))
        return self.run("encoder", weights, x, condition=one_hot, **inputs)[0]

    def losses(self, weights: Weights, standardise: Standardiser, batch: Batch) -> Any:
        """Encoding, reconstruction (per gene), discrimination and classification.

        Gradients of the first three reach only the generator; of the last, only the discriminator.
        """
        real, fake = batch.x.shape[0], batch.noise.shape[0]
        x, one_hot = batch.x[:fake], batch.one_hot[:fake]
        code = self.encode(weights, standardise(x), one_hot)
        generated = self._decode(weights["decoder"], standardise, code + batch.noise, one_hot)
        encoding = reconstruction = ops.zeros(())
        if "encoder" in self.networks:
            again, _ = self.run(
                "second encoder", weights, standardise(generated), condition=one_hot
            )
            encoding = losses.encoding_loss(code, again)
            reconstruction = losses.reconstruction_loss(x, generated) / x.shape[1]

        both = standardise(ops.concatenate([batch.x, ops.stop_gradient(generated)]))
        is_real = ops.convert_to_tensor((np.arange(real + fake) < real)[:, None], "float32")
        (features, logits), statistics = self.run(
            "discriminator", weights, both, counted=is_real, kept=batch.kept
        )
        # A generated sample is both fake and of its class, so its target is half of each.
        is_fake = np.eye(logits.shape[1], dtype=np.float32)[-1]
        targets = ops.concatenate([batch.targets, (batch.targets[:fake] + is_fake) / 2])
        classification = losses.classification_loss(targets, logits)

        frozen, statistics, features = tree.map_structure(
            ops.stop_gradient, (weights["discriminator"], statistics, features)
        )
        copied = self._features(frozen, statistics, standardise, generated, batch.kept[real:])[
            :, :LATENT
        ]
        discrimination = losses.discrimination_loss(features[:fake], copied, one_hot)
        return ops.stack([encoding, reconstruction, discrimination, classification])

    def _decode(
        self, weights: list[Any], standardise: Standardiser, code: Any, one_hot: Any
    ) -> Any:
        inputs = {"code": code, "condition": one_hot, "mean": standardise.mean[None]}
        return self.networks["decoder"].stateless_call(weights, [], inputs)[0]

    def _features(
        self,
        weights: list[Any],
        statistics: list[Any],
        standardise: Standardiser,
        x: Any,
        kept: Any,
    ) -> Any:
        """The discriminator's code, then its logits. No row depends on another, or on a label."""
        inputs = {"x": standardise(x), "counted": ops.ones((x.shape[0], 1)), "kept": kept}
        outputs, _ = self.networks["discriminator"].stateless_call(weights, statistics, inputs)
        return ops.concatenate(outputs, axis=1)


def _first_value(path: str, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    layer, kind = path.split("/")[-2:]
    if kind == "beta":  # above 0, so that the network starts out nearly linear
        return np.full(shape, 3 if layer.startswith("filter_norm") else 1)
    if kind in ("gamma", "bias"):
        return np.full(shape, kind == "gamma")
    if kind == "filters":  # a rotation of the window, which loses nothing
        return np.linalg.qr(rng.normal(size=shape))[0]
    # With more genes than samples, what a wide layer starts with is never trained away. The class
    # has to stand out from the code and the noise at once, as training is short.
    spread = {"wide": 1e-3, "conditioning": 3.0}.get(layer) or (2 / sum(shape)) ** 0.5
    return spread * rng.standard_normal(shape, np.float32)
