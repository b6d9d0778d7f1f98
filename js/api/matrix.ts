// Takes a dense or sparse matrix apart into arrays of bytes. Rust checks that they fit together.

import { isColumns } from "../cells/objects.js";
import { invalidSource } from "../errors.js";
import type { DenseMatrix, SparseMatrix } from "../types.js";
import { classOf } from "../values.js";

export interface MatrixArray {
  /** As src/wasm/trainer/matrix.rs knows it. */
  name: string;
  bytes: Uint8Array;
  /** It may be cut only at multiples of this many bytes. */
  unit: number;
}

export function isMatrix(source: unknown): source is DenseMatrix | SparseMatrix {
  const object = Object(source);
  if (!("dense" in object || "csr" in object)) return false;
  // An object of columns may have one of these names too.
  const isOwn = (name: string) => ["dense", "csr", "labels", "weights", "offsets"].includes(name);
  return !isColumns(object) || Object.keys(object).every(isOwn);
}

function checkedArray(name: string, array: unknown, ...classes: string[]): MatrixArray {
  if (!classes.includes(classOf(array))) {
    throw invalidSource(
      `\`${name}\` must be a ${classes.join(" or ")}, but is of type ${classOf(array)}.`,
    );
  }
  const { buffer, byteOffset, byteLength, BYTES_PER_ELEMENT } = array as Float64Array;
  return { name, bytes: new Uint8Array(buffer, byteOffset, byteLength), unit: BYTES_PER_ELEMENT };
}

/** JavaScript's own conversion would turn null into 0 and a word into NaN without a sign. */
function doubles(name: string, values: ArrayLike<unknown>): Float64Array {
  if (classOf(values) === "Float64Array") return values as Float64Array;
  if (typeof values !== "object" || !Number.isInteger(values.length)) {
    throw invalidSource(
      `\`${name}\` must be an array of numbers, but is of type ${classOf(values)}.`,
    );
  }
  const numbers = new Float64Array(values.length);
  for (let row = 0; row < numbers.length; row++) {
    const value = values[row] ?? Number.NaN;
    if (typeof value !== "number") {
      throw invalidSource(
        `\`${name}\` must hold numbers, but at index ${row} it has a ${typeof value}.`,
      );
    }
    numbers[row] = value;
  }
  return numbers;
}

export function matrixArrays(matrix: DenseMatrix | SparseMatrix): {
  cols: number;
  arrays: MatrixArray[];
} {
  const { cols } = matrix;
  if (!Number.isInteger(cols) || cols < 1 || cols >= 2 ** 32) {
    throw invalidSource(
      `A matrix needs \`cols\`, its number of columns, but that is ${String(cols)}.`,
    );
  }
  const arrays = (["labels", "weights", "offsets"] as const).flatMap((name) =>
    matrix[name] == null ? [] : checkedArray(name, doubles(name, matrix[name]), "Float64Array"),
  );
  if ("dense" in matrix) {
    const { bytes, unit } = checkedArray("dense", matrix.dense, "Float32Array", "Float64Array");
    arrays.push({ name: unit === 4 ? "singles" : "doubles", bytes, unit: unit * cols });
  } else {
    arrays.push(
      checkedArray("indptr", matrix.csr?.indptr, "Uint32Array"),
      checkedArray("indices", matrix.csr?.indices, "Uint32Array"),
      checkedArray("values", matrix.csr?.values, "Float32Array"),
    );
  }
  return { cols, arrays };
}
