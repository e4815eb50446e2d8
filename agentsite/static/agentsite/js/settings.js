// A secret comes in the answer to a post. Under the list's address, a reload does not make a second one.
const { address } = document.getElementById("outcome").dataset;
if (address) history.replaceState(null, "", address);

// The result of a tool server's last test goes when the next begins, which may end without one.
document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.matches("[data-test]")) document.getElementById("outcome").replaceChildren();
});

document.querySelector("[aria-invalid=true]")?.focus();

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy-secret]")) return;
  const secret = document.getElementById("secret");
  secret.select(); // Over plain HTTP there is no clipboard, and the selection must do.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(secret.value);
  target.textContent = "Copied";
});
