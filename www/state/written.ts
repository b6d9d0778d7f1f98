// The first rows of a file of predictions, letter for letter. Read as data, 1.10 would be 1.1.

const ROWS = 5;
const MOST_BYTES = 1 << 22;
const SEPARATORS = [",", ";", "\t", "|"];

export interface Written {
  header: string[];
  rows: string[][];
  /** The place of the prediction. The file's own columns come before it, and added ones after. */
  prediction: number;
}

/** The package adds underscores to a name that the file has already. */
const placeOfPrediction = (names: string[]) =>
  names.findLastIndex((name) => /^prediction_*$/.test(name));

export async function firstRows(csv: Blob): Promise<Written> {
  const text = await csv.slice(0, MOST_BYTES).text();
  const readings = SEPARATORS.map((separator) => split(text, separator));
  const [header = [], ...rows] =
    readings
      .filter(([names = []]) => placeOfPrediction(names) >= 0)
      .sort(([a = []], [b = []]) => b.length - a.length)[0] ?? [];
  return { header, rows, prediction: placeOfPrediction(header) };
}

function split(text: string, separator: string): string[][] {
  const cell = new RegExp(
    `(?:"([^"]*(?:""[^"]*)*)"|([^${separator}\r\n]*))([${separator}]|\r?\n)`,
    "gy",
  );
  const rows: string[][] = [];
  let row: string[] = [];
  for (const [, quoted, plain = "", end] of text.matchAll(cell)) {
    row.push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === separator) continue;
    if (rows.push(row) > ROWS) break;
    row = [];
  }
  return rows;
}
