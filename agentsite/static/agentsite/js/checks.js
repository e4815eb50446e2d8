// The forms of suites: their dialogs, and the rows of checks.
function describe(row) {
  const value = row.querySelector("[name=check_value]");
  value.placeholder = row.querySelector("[name=check_type] :checked").dataset.placeholder;
  value.required = Boolean(value.placeholder);
  value.ariaLabel = value.placeholder || "Unused";
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.open) document.getElementById(button.dataset.open).showModal();
  if (button?.matches("[data-remove-check]")) {
    button.closest(".check").remove();
    document.querySelector("[data-add-check]").focus();
  }
  if (button?.matches("[data-add-check]")) {
    const row = document.getElementById("blank-check").content.firstElementChild.cloneNode(true);
    document.getElementById("checks").append(row);
    describe(row);
    row.querySelector("select").focus();
  }
});

document.addEventListener("change", ({ target }) => target.name === "check_type" && describe(target.closest(".check")));
document.querySelectorAll(".check").forEach(describe);
