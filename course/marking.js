/* Saves each mark as its box is left, and shows what was saved or why nothing was. */

const unsaved = new Set();
let saving = Promise.resolve();

async function save(form) {
  const typed = () => JSON.stringify({ score: "", ...Object.fromEntries(new FormData(form)) });
  const sent = typed();
  const body = JSON.stringify({ cell: form.dataset.cell, ...JSON.parse(sent) });
  const response = await fetch(location.pathname, { method: "POST", body }).catch(() => null);
  const said = (await response?.text()) ?? "make marking is no longer running";
  form.querySelector("output").value = response?.ok ? said : `Not saved: ${said}`;
  form.classList.toggle("refused", !response?.ok);
  if (response?.ok && typed() === sent) unsaved.delete(form);
}

for (const form of document.forms) {
  form.addEventListener("input", () => unsaved.add(form));
  for (const kind of ["focusout", "submit"]) {
    form.addEventListener(kind, (event) => {
      event.preventDefault();
      if (kind === "submit") unsaved.add(form);
      if (unsaved.has(form)) saving = saving.then(() => save(form));
    });
  }
}

for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    await saving;
    const [refused] = unsaved;
    if (refused) refused.elements[0].focus();
    else location.assign(link.href);
  });
}

addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
