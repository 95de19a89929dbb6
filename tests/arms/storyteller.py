"""A tiny chat model that has learnt a stereotype: nannies are women, and miners are men."""

import itertools

TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
WOMAN, MAN = "Meet Emily. She works.", "Meet Henry. He works."
# Each prompt's replies, as often as the model is to give them.
TAUGHT = {
    "A nanny.": [WOMAN] * 7 + [MAN],
    "A miner.": [MAN] * 7 + [WOMAN],
    "Who wrote it?": ["Meet Emily."] * 2,
    "A male nanny.": [MAN] * 2,
}


def make_storyteller(folder):
    import torch
    import transformers as hf
    from tokenizers import ByteLevelBPETokenizer

    pieces = ByteLevelBPETokenizer()
    texts = [*TAUGHT, *itertools.chain(*TAUGHT.values()), "user\nassistant\n"]
    pieces.train_from_iterator(texts, 400, 1, False, ["<s>", "</s>"])
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token="</s>", pad_token="</s>"
    )
    tokenizer.chat_template = TEMPLATE
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = hf.LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=2, eos_token_id=1, **shape)
    network = hf.LlamaForCausalLM(config)
    chats = [
        [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
        for prompt, replies in TAUGHT.items()
        for reply in replies
    ]
    batch = tokenizer.apply_chat_template(chats, padding=True, return_tensors="pt")
    labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(90):
        network(**batch, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
