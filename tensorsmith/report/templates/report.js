"use strict";
const list = document.getElementById("findings");
if (list) {
  const findings = [...list.children];
  const search = document.getElementById("search");
  const choices = [...document.querySelectorAll(".filters select")];
  const buttons = [...document.querySelectorAll("#order button")];
  const words = new Map(findings.map((finding) => {
    const parts = finding.querySelectorAll("summary.row, .symptom, dl, svg, .source, .suspects, .variants");
    return [finding, [...parts].map((part) => part.textContent).join(" ").toLowerCase()];
  }));

  const filter = () => {
    const wanted = search.value.toLowerCase().split(/\s+/);
    for (const finding of findings) {
      finding.hidden =
        !wanted.every((word) => words.get(finding).includes(word)) ||
        choices.some((choice) => choice.value && finding.dataset[choice.id] !== choice.value);
    }
    const shown = findings.filter((finding) => !finding.hidden).length;
    document.getElementById("shown").textContent = `${shown} of ${findings.length}`;
  };

  const sort = (button) => {
    const key = button.dataset.key;
    const sign = button.dataset.order === "up" ? -1 : 1;
    for (const other of buttons) delete other.dataset.order;
    button.dataset.order = sign > 0 ? "up" : "down";
    findings.sort((a, b) => sign * a.dataset[key].localeCompare(b.dataset[key], "en", { numeric: true }));
    list.append(...findings);
  };

  for (const control of [search, ...choices]) control.addEventListener("input", filter);
  for (const choice of choices) choice.addEventListener("change", filter);
  for (const button of buttons) button.addEventListener("click", () => sort(button));
  const linked = document.getElementById(location.hash.slice(1));
  if (findings.includes(linked)) linked.open = true;
  filter();
}
