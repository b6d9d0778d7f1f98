// Cuts streaming JSON into the objects and arrays that may be rows: the elements of an outer array,
// or values that follow each other. JSON.parse checks what is inside them.

import { type Failure, invalidFile } from "../errors.js";

/** Characters in one value. It is parsed at once, and takes several times as much memory. */
const MAX_VALUE = 256 << 20;

export interface JsonValue {
  text: string;
  /** Where it starts. */
  line: number;
}

const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH] = [10, 32, 34, 44, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

export class JsonSplitter {
  /** Whether the file opens with an array. Undefined before its first bracket. */
  isArray?: boolean;
  #isInOuter = false;
  /** The brackets that are open within the value. */
  #depth = 0;
  #isInString = false;
  #isEscaped = false;
  #line = 1;
  #value: JsonValue = { text: "", line: 1 };

  push(text: string): JsonValue[] {
    const values: JsonValue[] = [];
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === NEWLINE) this.#line++;
      if (this.#isInString) {
        this.#isInString = this.#isEscaped || code !== QUOTE;
        this.#isEscaped = !this.#isEscaped && code === BACKSLASH;
      } else if (this.#depth === 0) {
        if (this.#opensValue(code)) start = at;
      } else if (code === QUOTE) {
        this.#isInString = true;
      } else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
        this.#depth++;
      } else if ((code === CLOSE_ARRAY || code === CLOSE_OBJECT) && --this.#depth === 0) {
        this.#value.text += text.slice(start, at + 1);
        values.push(this.#value);
      }
    }
    if (this.#depth > 0) this.#value.text += text.slice(start);
    if (this.#value.text.length <= MAX_VALUE) return values;
    const { line } = this.#value;
    const message = `The JSON value from line ${line} has more than ${MAX_VALUE} characters, which is the limit. Write the table as an array of rows, or as JSON Lines.`;
    throw { code: "limit", message, line } satisfies Failure;
  }

  finish(): void {
    if (this.#depth === 0 && !this.#isInOuter) return;
    const line = this.#depth > 0 ? this.#value.line : this.#line;
    const message = `The JSON is cut short: what is open on line ${line} is never closed.`;
    throw { ...invalidFile(message), line } satisfies Failure;
  }

  /** Takes a character between values. */
  #opensValue(code: number): boolean {
    if (code <= SPACE || code === COMMA) return false;
    this.isArray ??= code === OPEN_ARRAY;
    if (this.isArray && code === (this.#isInOuter ? CLOSE_ARRAY : OPEN_ARRAY)) {
      this.#isInOuter = !this.#isInOuter;
      return false;
    }
    const line = this.#line;
    if (code !== OPEN_ARRAY && code !== OPEN_OBJECT) {
      const message = `Line ${line} of the JSON has \`${String.fromCharCode(code)}\` where a row should start with \`{\`.`;
      throw { ...invalidFile(message), line } satisfies Failure;
    }
    this.#depth = 1;
    this.#value = { text: "", line };
    return true;
  }
}
