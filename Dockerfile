FROM python:3.13-slim-trixie

# bubblewrap is the shell's sandbox, curl is for the health check, git and ssh are for repositories,
# and PostgreSQL's client is for backups.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap curl git openssh-client postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /data agentsite

# Add `local` to run models inside the container, or `bedrock` for Amazon Bedrock. uv brings uvx, for MCP servers.
ARG EXTRAS=postgres,otel
RUN --mount=type=bind,target=/source --mount=type=cache,target=/root/.cache \
    python -m venv /opt/agentsite \
    && /opt/agentsite/bin/pip install --constraint /source/constraints.txt "/source[$EXTRAS]" uv

ENV PATH=/opt/agentsite/bin:$PATH AGENTSITE_HOME=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8000/readyz"]
CMD ["agentsite", "serve", "--host", "0.0.0.0"]
