"""The peers' servers, each for its own virtual environment: `python -m MODULE PORT MODEL_URL`, in a scratch folder."""
