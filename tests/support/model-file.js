/** The first line of a model file, which is JSON in every format version. */
export function headerOf(bytes) {
  const end = bytes.indexOf(0x0a);
  return JSON.parse(new TextDecoder().decode(end < 0 ? bytes : bytes.subarray(0, end)));
}
