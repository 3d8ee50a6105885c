"""Two-layer encoders with random weights."""

import sentencepiece
import torch
import transformers
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors


def _save(family, tokenizer, folder):
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    config = getattr(transformers, f"{family}Config")(vocab_size=tokenizer.get_vocab_size(), **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


def character_encoder(folder):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *"abcdefghijklmnopqrstuvwxyz "]
    tokenizer = Tokenizer(models.WordLevel({token: id for id, token in enumerate(tokens)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return _save("Bert", tokenizer, folder)


def sentencepiece_encoder(family, texts, folder):
    """With both of XLM-R's vocabulary files, whose ids differ as they do there."""
    folder.mkdir()
    prefix = folder / "sentencepiece.bpe"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_prefix=prefix, vocab_size=60, hard_vocab_limit=False, minloglevel=2
    )
    pieces = sentencepiece.SentencePieceProcessor(f"{prefix}.model")
    vocabulary = [(token, 0.0) for token in ("<s>", "<pad>", "</s>", "<unk>")]
    vocabulary += [(pieces.id_to_piece(id), pieces.get_score(id)) for id in range(3, len(pieces))]
    tokenizer = Tokenizer(models.Unigram(vocabulary, 3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    return _save(family, tokenizer, folder)
