import type { DataFile } from "../state/reading";
import type { SampleName } from "./make";

export interface Sample extends Omit<DataFile, "contents"> {
  name: SampleName;
  title: string;
  summary: string;
  synthetic: boolean;
}

const SYNTHETIC = "Synthetic: made up by this page. It describes nothing real.";

export const SAMPLES: Sample[] = [
  {
    name: "penguins.csv",
    title: "Penguins",
    summary: "Tell three species apart by beak, flipper and weight. 344 rows.",
    synthetic: false,
    credit:
      "Collected by Kristen Gorman and the Palmer Station Antarctica LTER; published by Horst, Hill and Gorman (CC0); from vega-datasets.",
    preset: {},
  },
  {
    name: "deliveries.csv",
    title: "Deliveries",
    summary: "Predict the minutes that a parcel takes, on every core. 200,000 rows.",
    synthetic: true,
    credit: SYNTHETIC,
    preset: { algorithm: "goss" },
  },
  {
    name: "clicks.vw",
    title: "Clicks",
    summary: "Cross readers with articles in Vowpal Wabbit text. 30,000 rows.",
    synthetic: true,
    credit: SYNTHETIC,
    preset: { algorithm: "svrg", interactions: ["ra"] },
  },
];

/** The sample as a file, whose contents a worker is making. */
export function fileOf({ name, credit, preset }: Sample): DataFile {
  const worker = new Worker(new URL("./worker.ts", import.meta.url));
  const contents = new Promise<Blob>((resolve, reject) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = () => reject(new Error("The sample could not be loaded. Reload the page."));
    worker.postMessage(name);
  }).finally(() => worker.terminate());
  return { name, contents, origin: "sample", credit, preset };
}
