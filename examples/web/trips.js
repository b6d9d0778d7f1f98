import { train } from "tabfit";

const ENOUGH_TRIPS = 3;
const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));

/** @type {object[]} */
const trips = JSON.parse(localStorage.getItem("trips") ?? "[]");
let learning = learn();

async function learn() {
  if (trips.length < ENOUGH_TRIPS) return undefined;
  return train(trips, { target: "minutes", algorithm: "cd", loss: "squared", l2: 0.001 });
}

/** Form values are strings, which tabfit reads as it would the cells of a file. */
const currentTrip = () => Object.fromEntries(new FormData(form));

async function estimate() {
  const model = await learning;
  if (!model) return `Add ${ENOUGH_TRIPS - trips.length} more to get estimates.`;
  const [minutes] = await model.predict([currentTrip()]);
  return `About ${Math.round(Number(minutes))} minutes, going by ${trips.length} trips.`;
}

async function show() {
  output.textContent = await estimate().catch((error) => error.message);
}

form.addEventListener("input", show);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  trips.push(currentTrip());
  localStorage.setItem("trips", JSON.stringify(trips));
  learning = learn();
  show();
});
show();
