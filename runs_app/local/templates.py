"""What a model's chat template lets it do."""

import json
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Template:
    source: str
    special_tokens: tuple[str, ...] = ()

    @classmethod
    def read(cls, folder: Path) -> "Template":
        """Raises ValueError for a model that cannot chat."""
        config = json.loads((folder / "tokenizer_config.json").read_bytes())
        file = folder / "chat_template.jinja"
        source = file.read_text(encoding="utf-8") if file.is_file() else config.get("chat_template")
        if isinstance(source, list):
            source = "".join(named["template"] for named in source)
        if not source:
            raise ValueError("it has no chat template. Choose its instruction-tuned version.")
        added = config.get("added_tokens_decoder", {}).values()
        return cls(source, tuple(token["content"] for token in added if token.get("special")))

    @property
    def tools(self) -> bool:
        return bool(re.search(r"\{[{%][^}]*\btools\b", self.source))

    @property
    def tagged_calls(self) -> bool:
        """Whether calls are JSON between `<tool_call>` tags, as Qwen's and many others' are."""
        return self.tools and "<tool_call>" in self.source and bool(re.search(r'arguments\\?":', self.source))

    @property
    def thinks(self) -> bool:
        return "<think>" in self.source

    def defuse(self, text: str) -> str:
        """Break special tokens with a zero-width space, so that no text can end a turn or begin another."""
        for token in self.special_tokens:
            text = text.replace(token, f"{token[:1]}\u200b{token[1:]}")
        return text
