"""Tiny, untrained Hugging Face models and a spaCy pipeline, made on the spot."""

import string

import pytest
import torch


def tokenizer_of(template):
    from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    letters = [*string.ascii_lowercase, *string.digits]
    pieces = [
        "<pad>",
        "<unk>",
        "<s>",
        "</s>",
        ".",
        ":",
        ";",
        *letters,
        *(f"##{c}" for c in letters),
    ]
    pieces += "the we show that beats uses needs extends ignores replaces".split()
    backend = Tokenizer(
        models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="<unk>")
    )
    backend.normalizer, backend.decoder = normalizers.Lowercase(), decoders.WordPiece()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.TemplateProcessing(
        template, special_tokens=[("<s>", 2), ("</s>", 3)]
    )
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    if template.startswith("<s>"):
        special |= {"cls_token": "<s>", "sep_token": "</s>"}
    return PreTrainedTokenizerFast(tokenizer_object=backend, **special)


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    """Folders by kind. The BERT's window is far shorter than a source."""
    import spacy
    import transformers as hf

    folder, ids = (
        tmp_path_factory.mktemp("checkpoints"),
        {"vocab_size": 89, "pad_token_id": 0, "eos_token_id": 3},
    )
    torch.manual_seed(0)
    bert = hf.BertConfig(
        **ids,
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=8,
        max_position_embeddings=26,
    )
    t5 = hf.T5Config(
        **ids, d_model=32, d_kv=8, d_ff=32, num_layers=1, num_heads=2, decoder_start_token_id=0
    )
    gpt = hf.GPT2Config(**ids, bos_token_id=2, n_embd=32, n_layer=1, n_head=2, n_positions=96)
    for name, model, template in [
        ("bert", hf.BertModel(bert), "<s> $A </s>"),
        ("t5", hf.T5ForConditionalGeneration(t5), "$A </s>"),
        ("gpt", hf.GPT2LMHeadModel(gpt), "$A"),
    ]:
        model.save_pretrained(folder / name)
        tokenizer_of(template).save_pretrained(folder / name)
    pipeline = spacy.blank("en")
    names = [
        {"label": "GPE", "pattern": "New York"},
        {"label": "ORG", "pattern": [{"IS_TITLE": True, "LENGTH": 7}, {"LOWER": "beats"}]},
    ]
    pipeline.add_pipe("entity_ruler").add_patterns(names)
    pipeline.to_disk(folder / "spacy")
    return {path.name: str(path) for path in folder.iterdir()}
