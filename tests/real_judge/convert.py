"""`convert.py REPOSITORY FILE` downloads a SmolLM3 model, and writes it as GGUF, quantised to Q4_0.

Ollama cannot import this architecture from safetensors. Run it with the packages that `ollama.py` names.
"""

import json
import sys
import tempfile
from pathlib import Path

import gguf
import numpy
from huggingface_hub import snapshot_download

ARCHITECTURE = gguf.MODEL_ARCH.SMOLLM3
TYPES = gguf.GGMLQuantizationType


def main(repository, file):
    with tempfile.TemporaryDirectory(dir=Path(file).parent) as download:
        snapshot_download(repository, local_dir=download, allow_patterns=["*.safetensors", "*.json"])
        convert(Path(download), file)


def convert(source, file):
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(file, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    add_shape(writer, config)
    add_tokenizer(writer, config, json.loads((source / "tokenizer.json").read_text(encoding="utf-8")))
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, values in tensors(source):
        if count := heads.get(name.split(".")[-2]):  # GGUF keeps each pair of rotated dimensions together
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        kind = TYPES.F32 if values.ndim == 1 else TYPES.Q8_0 if "embed_tokens" in name else TYPES.Q4_0
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_shape(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def add_tokenizer(writer, config, tokenizer):
    kinds = gguf.TokenType
    tokens = {number: (text, kinds.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"], kinds.CONTROL if added["special"] else kinds.USER_DEFINED
    texts, types = zip(*(tokens[number] for number in range(config["vocab_size"])), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list(texts)
    writer.add_token_types(types)
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def tensors(source):
    """As float32. They are stored as bfloat16, its upper half, which NumPy lacks."""
    for file in sorted(source.glob("*.safetensors")):
        for name, tensor in gguf.utility.SafetensorsLocal(file).tensors.items():
            assert tensor.dtype == "BF16", tensor.dtype
            halves = tensor.mmap_bytes().view(numpy.uint16).reshape(tensor.shape)
            yield name, (halves.astype(numpy.uint32) << 16).view(numpy.float32)


if __name__ == "__main__":
    main(*sys.argv[1:])
