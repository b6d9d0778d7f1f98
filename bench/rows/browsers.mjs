/** @type {Record<string, import("../report.mjs").Row>} */
export const BROWSERS = {};
