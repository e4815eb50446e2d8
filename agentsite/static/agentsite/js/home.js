document.querySelector("[data-open=import]").addEventListener("click", () => document.getElementById("import").showModal());
