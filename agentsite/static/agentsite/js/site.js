// What every signed-in page does.
import "./connection.js";
import "./providers.js";
import "./replies.js";
import "./requests.js";
import "./time.js";
import "./waiting.js";

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (menu !== except) menu.open = false;
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu.options") ?? target.closest("summary")?.parentElement);
  target.closest("a, button")?.closest(".overflow:popover-open")?.hidePopover();
  target.closest("[data-close]")?.closest("dialog").close();
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector(".menu[open] summary")?.focus();
  closeMenus();
});

// A page from the back-forward cache has lost its socket.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
