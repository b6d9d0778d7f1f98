// What webpack.config.js makes importable.

declare module "*.css";

declare module "vega-datasets/data/penguins.json" {
  const rows: Record<string, string | number | null>[];
  export default rows;
}

declare module "*.svg" {
  const url: string;
  export default url;
}
