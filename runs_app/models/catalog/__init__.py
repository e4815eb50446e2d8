"""Models and agents."""

from runs_app.models.catalog.agents import Agent
from runs_app.models.catalog.language_models import PRICE_FIELDS, LanguageModel, require_prices
from runs_app.models.catalog.revisions import Revision

__all__ = ["PRICE_FIELDS", "Agent", "LanguageModel", "Revision", "require_prices"]
