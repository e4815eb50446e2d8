"""What is known of each provider without loading its SDK."""

import os
import re
from dataclasses import dataclass
from importlib.util import find_spec


@dataclass(frozen=True)
class Preset:
    label: str
    protocol: str
    url: str = ""
    url_variable: str = ""
    key_variables: tuple[str, ...] = ()
    usual_model: str = ""
    example: str = ""  # An address, for a provider that has many. The form asks for one if this is set.
    own_addresses: str = ""  # A pattern for the addresses that may get the environment's credentials.
    key_hint: str = ""
    has_protocols: bool = False  # Whether a model may choose between Responses and chat completions.
    extra: tuple[str, str] | None = None  # The extra that it needs, and a module that this installs.

    @property
    def address(self) -> str:
        """The provider's own address, which the operator may move with the variable that its SDK reads."""
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1"
        return (os.environ.get(self.url_variable) or self.url.format(region=region)).rstrip("/")

    @property
    def missing_extra(self) -> str:
        """How to install its SDK, or nothing if that is there."""
        if self.extra is None or find_spec(self.extra[1]):
            return ""
        return f"{self.label} needs the `{self.extra[0]}` extra: pip install 'agentsite[{self.extra[0]}]'"

    @property
    def environment_key(self) -> str:
        return next(filter(None, (os.environ.get(name, "").strip() for name in self.key_variables)), "")


PRESETS = {
    "openai": Preset(
        "OpenAI",
        "openai",
        "https://api.openai.com/v1",
        "OPENAI_BASE_URL",
        ("OPENAI_API_KEY",),
        "gpt-6.1-terra",
        has_protocols=True,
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
    "azure": Preset(
        "Azure OpenAI",
        "openai",
        "",
        "AZURE_OPENAI_ENDPOINT",
        ("AZURE_OPENAI_API_KEY",),
        example="https://RESOURCE.openai.azure.com",
        key_hint="The resource's key. The model id is the name of your deployment.",
        has_protocols=True,
    ),
    "bedrock": Preset(
        "Amazon Bedrock",
        "bedrock",
        "https://bedrock-runtime.{region}.amazonaws.com",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        ("AWS_BEARER_TOKEN_BEDROCK",),
        example="https://bedrock-runtime.us-east-1.amazonaws.com",
        own_addresses=r"https://bedrock-runtime(-fips)?\.[a-z]{2}(-gov)?-[a-z]+-\d\.amazonaws\.com",
        key_hint="A Bedrock API key, or ACCESS_KEY_ID:SECRET. Empty: this machine's AWS credentials.",
        extra=("bedrock", "boto3"),
    ),
    "vertex": Preset(
        "Google Vertex AI",
        "vertex",
        "https://aiplatform.googleapis.com",
        "GOOGLE_VERTEX_BASE_URL",
        usual_model="gemini-3.8-flash",
        example="https://aiplatform.googleapis.com/v1/projects/PROJECT/locations/global",
        own_addresses=r"https://(([a-z0-9-]+-)?aiplatform|aiplatform\.\w+\.rep)\.googleapis\.com(/.*)?",
        key_hint="An API key, or a service account's JSON. Empty: this machine's Google credentials.",
    ),
    "ollama": Preset(
        "Ollama",
        "openai",
        "http://localhost:11434/v1",
        "OLLAMA_BASE_URL",
        ("OLLAMA_API_KEY",),
        example="http://localhost:11434/v1",
    ),
    "openai-compatible": Preset("OpenAI-compatible", "openai", example="https://example.com/v1", has_protocols=True),
    "local": Preset("This machine", "local"),
}


def address(provider: str, base_url: str) -> str:
    return base_url.rstrip("/") or PRESETS[provider].address


def environment_key(url: str) -> str:
    """A key from the environment, but only for the address of the provider that it belongs to."""
    return next((preset.environment_key for name, preset in PRESETS.items() if is_own_address(name, url)), "")


def is_own_address(provider: str, url: str) -> bool:
    preset = PRESETS[provider]
    return bool(url) and (url == preset.address or re.fullmatch(preset.own_addresses, url) is not None)
