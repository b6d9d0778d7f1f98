import { loadModel, train } from "tabfit";

const ENOUGH_TRIPS = 3;
const FIRST_RUN = /** @type {const} */ ({
  target: "minutes",
  algorithm: "cd",
  loss: "squared",
  l2: 0.001,
});
const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));

/**
 * A trip is kept only until the model has learned from it.
 * @type {{ model?: number[], learned: number, waiting: object[] }}
 */
const stored = JSON.parse(localStorage.getItem("trip-model") ?? '{ "learned": 0, "waiting": [] }');
const store = () => localStorage.setItem("trip-model", JSON.stringify(stored));
const storedModel = async () => stored.model && loadModel(Uint8Array.from(stored.model));
let learning = learn();

async function learn() {
  const [init, trips] = [await storedModel(), [...stored.waiting]];
  if (trips.length < (init ? 1 : ENOUGH_TRIPS)) return init;
  const model = await train(trips, init ? { init } : FIRST_RUN);
  stored.model = [...(await model.save())];
  stored.learned += stored.waiting.splice(0, trips.length).length;
  store();
  return model;
}

/** Form values are strings, which tabfit reads as it would the cells of a file. */
const currentTrip = () => Object.fromEntries(new FormData(form));

async function estimate() {
  const model = await learning;
  if (!model) return `Add ${ENOUGH_TRIPS - stored.waiting.length} more to get estimates.`;
  const [minutes] = await model.predict([currentTrip()]);
  return `About ${Math.round(Number(minutes))} minutes, going by ${stored.learned} trips.`;
}

async function show() {
  output.textContent = await estimate().catch((error) => error.message);
}

form.addEventListener("input", show);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  stored.waiting.push(currentTrip());
  store();
  learning = learning.then(learn, learn);
  show();
});
show();
