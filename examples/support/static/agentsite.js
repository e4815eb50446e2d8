// Talks to Agentsite from the browser, with an end user's token. It knows nothing of the shop.

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Returns the response, or throws an Error with its `status` and the server's message. */
export async function checked(response) {
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  throw Object.assign(new Error(body?.error?.message ?? `Error ${response.status}`), { status: response.status });
}

/** Runs `attempt` until it succeeds. It waits out lost connections and busy servers, and throws any other refusal. */
export async function retrying(attempt, onError) {
  for (let pause = 500; ; pause = Math.min(2 * pause, 10_000)) {
    try {
      return await attempt();
    } catch (error) {
      if (error.name === "AbortError" || (error.status < 500 && error.status !== 429)) throw error;
      onError(error);
    }
    await sleep(pause);
  }
}

export class Agentsite {
  #authorize;
  #credentials;

  /** `authorize` asks your own backend for `{url, token}`. The token is kept in memory only. */
  constructor(authorize) {
    this.#authorize = authorize;
  }

  async get(path) {
    return (await this.#fetch(path)).json();
  }

  async post(path, body = {}, headers = {}) {
    headers = { "Content-Type": "application/json", ...headers };
    return (await this.#fetch(path, { method: "POST", body: JSON.stringify(body), headers })).json();
  }

  /** Passes each of a session's frames to `onFrame`, from the first, and goes on where it was when a stream ends. */
  async follow(session, { onFrame, onOpen, onError, signal }) {
    let after = 0;
    const read = async () => {
      const response = await this.#fetch(`sessions/${session}/stream/?after=${after}`, { signal });
      onOpen();
      for await (const frame of frames(response)) {
        after = frame.seq ?? after; // Deltas have no number.
        onFrame(frame);
      }
    };
    while (!signal.aborted) {
      await retrying(read, onError);
      await sleep(500);
    }
  }

  async #fetch(path, options = {}) {
    const send = () => {
      const { url, token } = this.#credentials;
      return fetch(`${url}/api/v1/${path}`, { ...options, headers: { ...options.headers, Authorization: `Bearer ${token}` } });
    };
    this.#credentials ??= await this.#authorize();
    const response = await send();
    if (response.status !== 401) return checked(response);
    this.#credentials = await this.#authorize(); // The token has expired.
    return checked(await send());
  }
}

// EventSource cannot send an Authorization header, so this reads the server-sent events itself.
async function* frames(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unread + chunk.value).split("\n");
    unread = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}
