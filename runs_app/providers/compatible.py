"""Chooses Pydantic AI's provider and profile for a chat-completions server, by its address and then by the model."""

import re
from collections.abc import Callable
from typing import Any, cast

from django.utils.module_loading import import_string
from openai import AsyncOpenAI
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.profiles.mistral import mistral_model_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from runs_app.loop.endpoints import ModelEndpoint
from runs_app.providers import addresses

# Without this, a stream that is cut cleanly reads as a finished answer.
_CHAT = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)

_SERVICES = {
    "aliyuncs.com": "alibaba",
    "api.cerebras.ai": "cerebras",
    "api.deepseek.com": "deepseek",
    "api.fireworks.ai": "fireworks",
    "api.moonshot.ai": "moonshotai",
    "api.moonshot.cn": "moonshotai",
    "nebius.com": "nebius",
    "ollama.com": "ollama",
    "openrouter.ai": "openrouter",
    "ai.cloud.ovh.net": "ovhcloud",
    "api.sambanova.ai": "sambanova",
    "api.together.xyz": "together",
    "api.together.ai": "together",
    "ai-gateway.vercel.sh": "vercel",
    "api.z.ai": "zai",
    "open.bigmodel.cn": "zai",
}
# By name, so that a site loads only those that it uses.
_MODELS = {
    "cerebras": "pydantic_ai.models.cerebras.CerebrasModel",
    "ollama": "pydantic_ai.models.ollama.OllamaModel",
    "openrouter": "pydantic_ai.models.openrouter.OpenRouterModel",
    "zai": "pydantic_ai.models.zai.ZaiModel",
}
_MISTRAL = re.compile(r"(?:open-)?(?:mistral|mixtral|ministral|magistral|codestral|devstral|pixtral)")
_MAX_TOKENS = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)


def build(endpoint: ModelEndpoint, client: AsyncOpenAI) -> OpenAIChatModel:
    name, profile = endpoint.model_id, merge_profile(_CHAT)
    settings = ModelSettings(thinking=False) if needs_responses(endpoint) else None
    if not (service := _service(endpoint)):
        provider = OpenAICompatibleProvider("compatible", openai_client=client, profile=_family_profile(name))
        return _family_model(endpoint)(name, provider=provider, profile=profile, settings=settings)
    if service == "ollama" and endpoint.supports_thinking is not None:
        efforts = frozenset({"none", "low", "medium", "high"})
        thinking = {"supports_thinking": endpoint.supports_thinking, "openai_reasoning_efforts": efforts}
        profile = merge_profile(profile, cast(ModelProfile, thinking))
    provider_class: Callable[..., Any] = infer_provider_class(service)
    known = provider_class(openai_client=client)
    return _service_model(endpoint, service)(name, provider=known, profile=profile, settings=settings)


def needs_responses(endpoint: ModelEndpoint) -> bool:
    """Whether OpenAI refuses this model's tools over chat completions, unless its reasoning is turned off."""
    profile = OpenAIProvider.model_profile(_bare(endpoint.model_id)) or {}
    refuses = profile.get("openai_chat_function_tools_require_reasoning_off") and profile.get(
        "thinking_enabled_by_default"
    )
    return bool(refuses) and _service(endpoint) in ("", "openai", "azure")


def renamed_fields(endpoint: ModelEndpoint) -> dict[str, str | None]:
    """Fields of a request that this server knows under another name, or refuses (None)."""
    if addresses.is_at(endpoint.base_url, "mistral.ai"):
        return {"seed": "random_seed", "max_completion_tokens": "max_tokens", "stream_options": None, "store": None}
    return {}


def _service(endpoint: ModelEndpoint) -> str:
    """Pydantic AI's name for the provider at this address, if it has one."""
    if endpoint.is_ollama:
        return "ollama"
    if endpoint.provider == "openrouter":
        return "openrouter"
    if addresses.for_openai(endpoint).azure:
        return "azure"
    if endpoint.provider == "openai" or addresses.is_at(endpoint.base_url, "api.openai.com"):
        return "openai"
    return next((name for domain, name in _SERVICES.items() if addresses.is_at(endpoint.base_url, domain)), "")


def _service_model(endpoint: ModelEndpoint, service: str) -> Callable[..., OpenAIChatModel]:
    if service in _MODELS:
        return cast(type[OpenAIChatModel], import_string(_MODELS[service]))
    if service == "deepseek":
        return _family_model(endpoint)
    return _SwitchModel if service == "alibaba" else OpenAIChatModel


def _family_model(endpoint: ModelEndpoint) -> type[OpenAIChatModel]:
    """The class for a model whose thinking is switched by a field that Pydantic AI does not send."""
    name = _bare(endpoint.model_id)
    if addresses.is_at(endpoint.base_url, "api.groq.com"):  # It refuses unknown fields, and takes `reasoning_effort`.
        return OpenAIChatModel
    if name == "deepseek-chat":
        return _DeepSeekSwitchModel
    if re.match(r"deepseek-v3[.p-][12]\b", name):
        return _DeepSeekTemplateModel
    return _TemplateSwitchModel if name.startswith("qwen") else OpenAIChatModel


def _family_profile(model_id: str) -> ModelProfile | None:
    """For an unknown server, which is a gateway to the model's maker, or runs the model's own chat template."""
    name = _bare(model_id)
    if _MISTRAL.match(name):
        lenient = OpenAIModelProfile(openai_supports_strict_tool_definition=False)
        return merge_profile(mistral_model_profile(name), lenient, _MAX_TOKENS)
    makers = {"deepseek": "deepseek", "kimi": "moonshotai", "glm": "zai", "qwen": "vllm", "qwq": "vllm"}
    if maker := next((maker for prefix, maker in makers.items() if name.startswith(prefix)), None):
        return merge_profile(infer_provider_class(maker).model_profile(name), _MAX_TOKENS)
    return None


def _bare(model_id: str) -> str:
    return model_id.lower().rpartition("/")[2]


class _SwitchModel(OpenAIChatModel):
    """Sends `thinking` as Qwen's `enable_thinking`, the way that Alibaba's service takes it."""

    def prepare_request(
        self, model_settings: ModelSettings | None, model_request_parameters: ModelRequestParameters
    ) -> tuple[ModelSettings | None, ModelRequestParameters]:
        if model_settings and "thinking" in model_settings:
            extra = cast(dict[str, Any], model_settings.get("extra_body") or {})
            model_settings = model_settings.copy()
            model_settings["extra_body"] = self.switch(on=bool(model_settings["thinking"])) | extra
            if not model_settings["thinking"]:  # Many servers refuse `reasoning_effort: none`.
                del model_settings["thinking"]
        return super().prepare_request(model_settings, model_request_parameters)

    def switch(self, *, on: bool) -> dict[str, Any]:
        return {"enable_thinking": on}


class _TemplateSwitchModel(_SwitchModel):
    """The same for vLLM, SGLang and llama.cpp, which hand it to the chat template."""

    def switch(self, *, on: bool) -> dict[str, Any]:
        return {"chat_template_kwargs": {"enable_thinking": on}}


class _DeepSeekSwitchModel(_SwitchModel):
    """The same for DeepSeek's own service."""

    def switch(self, *, on: bool) -> dict[str, Any]:
        return {"thinking": {"type": "enabled" if on else "disabled"}}


class _DeepSeekTemplateModel(_SwitchModel):
    """The same for the chat templates of DeepSeek V3.1 and V3.2."""

    def switch(self, *, on: bool) -> dict[str, Any]:
        return {"chat_template_kwargs": {"thinking": on}}
