// <local-time datetime="…"> shows a moment in the reader's time zone.
customElements.define("local-time", class extends HTMLElement {
  static observedAttributes = ["datetime"];

  attributeChangedCallback(name, before, value) {
    const moment = new Date(value);
    const now = new Date();
    const day = moment.toDateString() === now.toDateString() ? {} : { month: "short", day: "numeric" };
    const year = moment.getFullYear() === now.getFullYear() ? {} : { year: "numeric" };
    this.textContent = moment.toLocaleString([], { ...year, ...day, hour: "numeric", minute: "2-digit" });
  }
});
