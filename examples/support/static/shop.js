// The shop's page: signing in, the orders, and the chat beside them.
import { Agentsite, checked } from "./agentsite.js";
import { startChat } from "./chat.js";
import { byId, element } from "./dom.js";

const backend = async (method, path) => (await checked(await fetch(`/api/${path}`, { method }))).json();
let me = await backend("GET", "me");

function showOrders() {
  const rows = me.orders.map(({ number, item, total, status }) =>
    element("li", "", element("b", "", item), total, element("span", "muted", `Order ${number}`), element("span", status.toLowerCase(), status)),
  );
  byId("orders").replaceChildren(...rows);
}

// Another tab may have signed in as someone else. This page then starts again, and does not act as them.
function forMe(answer) {
  if (answer?.id === me.id) return answer;
  location.reload();
  throw new DOMException("The customer has changed.", "AbortError");
}

async function reloadOrders() {
  me = forMe(await backend("GET", "me"));
  showOrders();
}

const authorize = async () => forMe(await backend("POST", "chat-token"));

const postAndReload = (path) => backend("POST", path).finally(() => location.reload());
for (const button of document.querySelectorAll("[data-customer]")) button.onclick = () => postAndReload(`sign-in?as=${button.dataset.customer}`);
byId("sign-out").onclick = () => postAndReload("sign-out");

byId(me ? "account" : "sign-in").hidden = false;
if (me) {
  document.body.dataset.tenant = me.tenant;
  byId("store").textContent = me.store;
  byId("customer").textContent = me.name;
  showOrders();
  startChat(new Agentsite(authorize), { orders: () => me.orders, onRefund: reloadOrders });
}
