"""The provider `local`: a Hugging Face model, downloaded and run on this machine. Plain Python, no Django."""
