"""What is known of each provider without loading its SDK."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    label: str
    protocol: str
    url: str = ""
    url_variable: str = ""
    key_variables: tuple[str, ...] = ()
    usual_model: str = ""

    @property
    def address(self) -> str:
        """The provider's own address, which the operator may move with the variable that its SDK reads."""
        return (os.environ.get(self.url_variable) or self.url).rstrip("/")

    @property
    def environment_key(self) -> str:
        return next(filter(None, (os.environ.get(name, "").strip() for name in self.key_variables)), "")


PRESETS = {
    "openai": Preset(
        "OpenAI", "openai", "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "gpt-6.1-terra"
    ),
    "anthropic": Preset(
        "Anthropic",
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY",),
        "claude-sonnet-5-5",
    ),
    "google": Preset(
        "Google",
        "google",
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "gemini-3.8-flash",
    ),
    "openrouter": Preset(
        "OpenRouter", "openai", "https://openrouter.ai/api/v1", "", ("OPENROUTER_API_KEY",), "openrouter/auto"
    ),
    "azure": Preset("Azure OpenAI", "openai", "", "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",)),
    "bedrock": Preset("Amazon Bedrock", "bedrock"),
    "vertex": Preset("Google Vertex AI", "google"),
    "ollama": Preset("Ollama", "openai", "http://localhost:11434/v1", "OLLAMA_BASE_URL", ("OLLAMA_API_KEY",)),
    "openai-compatible": Preset("OpenAI-compatible", "openai"),
    "local": Preset("This machine", "local"),
}


def address(provider: str, base_url: str) -> str:
    return base_url.rstrip("/") or PRESETS[provider].address


def environment_key(url: str) -> str:
    """A key from the environment, but only for the address of the provider that it belongs to."""
    return next((preset.environment_key for preset in PRESETS.values() if url and preset.address == url), "")
