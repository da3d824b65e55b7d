"""Loads a peer, and imports only the engine named."""

from pathlib import Path

from bench.peers import Encoder, Generator, Settings


def generator(engine: str, folder: Path, threads: int, settings: Settings) -> Generator:
    if engine == "ctranslate2":
        from bench.peers.ct2 import CTranslate2

        return CTranslate2(folder, threads, settings.get("workers", 1))
    if engine == "onnxruntime":
        from bench.peers.ort import OnnxRuntime

        return OnnxRuntime(folder, threads, settings["quantisation"])
    from bench.peers.pytorch import PyTorch

    return PyTorch(folder, threads)


def encoder(engine: str, folder: Path, threads: int, settings: Settings) -> Encoder:
    if engine == "ctranslate2":
        from bench.peers.ct2_encoder import CTranslate2Encoder

        return CTranslate2Encoder(folder, threads, settings.get("workers", 1))
    if engine == "onnxruntime":
        from bench.peers.ort_encoder import OnnxRuntimeEncoder

        return OnnxRuntimeEncoder(folder, threads, settings["attention"])
    from bench.peers.pytorch import PyTorchEncoder

    return PyTorchEncoder(folder, threads)
