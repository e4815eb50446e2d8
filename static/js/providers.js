// The form that connects a provider.
document.getElementById("provider")?.addEventListener("change", ({ target, currentTarget: form }) => {
  if (target.name === "listed") form.elements.model_id.value = target.value;
  if (target.name !== "provider") return;
  form.elements.base_url.placeholder = target.dataset.address ?? "";
  document.getElementById("listed").replaceChildren();
});
