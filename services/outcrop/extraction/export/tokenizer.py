"""CLIP's byte-pair tokenizer in the format of the `tokenizers` library, which loads without torch."""

import json
from typing import Any

_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"


def tokenizer_json(source: Any) -> str:
    """Converts open_clip's SimpleTokenizer. No text is a special token: the caller adds the first and the last."""
    return json.dumps(
        {
            "version": "1.0",
            "added_tokens": [],
            "normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}, {"type": "Lowercase"}]},
            "pre_tokenizer": {
                "type": "Sequence",
                "pretokenizers": [
                    {"type": "Split", "pattern": {"Regex": _WORDS}, "behavior": "Removed", "invert": True},
                    {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": False},
                ],
            },
            "model": {
                "type": "BPE",
                "end_of_word_suffix": "</w>",
                "vocab": source.encoder,
                "merges": sorted(source.bpe_ranks, key=source.bpe_ranks.get),
            },
        }
    )
