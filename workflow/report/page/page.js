// The page is whole without this script, which only hides and shows what is there.
const PAGE_SIZE = 3;
const form = document.getElementById("choices");
const { bin, words, previous, next, status } = form.elements;
const examples = [...document.querySelectorAll(".example")];
let page = 0;

function mentions(example, text) {
  return [...example.querySelectorAll(".text")].some(
    (p) => !p.closest(".reply")?.hidden && p.textContent.toLowerCase().includes(text),
  );
}

function show() {
  const models = new FormData(form).getAll("model");
  for (const reply of document.querySelectorAll("[data-model]")) {
    reply.hidden = !models.includes(reply.dataset.model);
  }
  const text = words.value.trim().toLowerCase();
  const found = examples.filter((e) => e.dataset.bin === bin.value && mentions(e, text));
  const start = page * PAGE_SIZE;
  const shown = found.slice(start, start + PAGE_SIZE);
  for (const example of examples) example.hidden = !shown.includes(example);
  previous.disabled = page === 0;
  next.disabled = start + PAGE_SIZE >= found.length;
  status.value = found.length
    ? `${start + 1} to ${start + shown.length} of ${found.length}`
    : `No examples in this bin${text ? " have those words" : ""}`;
}

function turnTo(number) {
  page = number;
  show();
}

form.addEventListener("input", (event) => {
  const sameExamples = event.target.name === "model" && !words.value;
  turnTo(sameExamples ? page : 0);
});
form.addEventListener("submit", (event) => event.preventDefault());
previous.addEventListener("click", () => turnTo(page - 1));
next.addEventListener("click", () => turnTo(page + 1));

// Open on a bin that has gendered words to look at.
const firstGendered = examples.find((example) => example.dataset.bin !== "f0m0");
bin.value = firstGendered ? firstGendered.dataset.bin : "f0m0";
form.hidden = examples.length === 0;
show();

for (const button of document.querySelectorAll(".zoom")) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") === "false");
  });
}
