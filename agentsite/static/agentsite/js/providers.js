// The form that connects a provider. A test's result stays only while the provider, address and key are those tested.
const form = document.getElementById("provider");
if (form) {
  const { provider, protocol, base_url: address, api_key: key, model_id: modelId } = form.elements;
  const listed = document.getElementById("listed");
  const entered = () => JSON.stringify([provider.value, address.value, key.value]);
  let tested;

  const dropStaleResult = () => {
    if (tested !== entered() && listed.hasChildNodes()) listed.replaceChildren();
  };
  const fitToProvider = () => {
    const { dataset } = form.querySelector("[name=provider]:checked");
    address.placeholder = dataset.address ?? "";
    protocol.closest("label").hidden = !("protocols" in dataset);
    document.getElementById("key-hint").textContent = dataset.hint;
  };

  document.getElementById("test-key").addEventListener("click", () => {
    tested = entered();
    listed.replaceChildren();
  });
  new MutationObserver(dropStaleResult).observe(listed, { childList: true });
  form.addEventListener("input", dropStaleResult);
  form.addEventListener("change", ({ target }) => {
    if (target.name === "listed") modelId.value = target.value;
    if (target.name === "provider") fitToProvider();
  });
  fitToProvider();
}
