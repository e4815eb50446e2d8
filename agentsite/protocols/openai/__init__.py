"""OpenAI's Responses and chat completions."""
