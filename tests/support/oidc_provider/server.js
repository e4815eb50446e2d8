// An OpenID Connect provider on loopback. Whoever types a subject is that person.
// node server.js PORT REDIRECT_URI
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import Provider from "oidc-provider";

const [port, redirectUri] = process.argv.slice(2);
const people = new Map();
const FORM = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><input name="sub" aria-label="Subject"><button>Authorize</button></form>`;

const provider = new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: "agentsite", client_secret: "client-secret", redirect_uris: [redirectUri] }],
  claims: { email: ["email", "email_verified"], profile: ["preferred_username", "groups"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...people.get(sub), sub }) }),
});

async function interact(request, response) {
  if (request.method === "GET") return response.setHeader("content-type", "text/html").end(FORM);
  const accountId = new URLSearchParams(await text(request)).get("sub");
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const handle = provider.callback();
createServer(async (request, response) => {
  const [, kind, name] = request.url.split("/");
  if (kind === "interaction") return interact(request, response);
  if (kind !== "people") return handle(request, response);
  people.set(name, await json(request));
  return response.end();
}).listen(port, "localhost");
