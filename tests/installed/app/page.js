import { convert, readAll, work } from "./work.js";

function inOwnWorker() {
  const worker = new Worker(new URL("./own-worker.js", import.meta.url), { type: "module" });
  return new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => resolve({ message });
  });
}

const query = new URLSearchParams(location.search);
const workerUrl = query.get("workerUrl");
function inPage() {
  if (query.has("convert")) return convert();
  return query.has("file") ? readAll(query.getAll("file"), workerUrl) : work(workerUrl);
}
(query.has("ownWorker") ? inOwnWorker() : inPage()).then((result) => {
  document.querySelector("output").textContent = JSON.stringify(result);
  // For a browser that no debugger drives.
  if (query.has("inbox")) navigator.sendBeacon(query.get("inbox"), JSON.stringify(result));
});
