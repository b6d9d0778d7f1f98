// Builds the page in www/ into site/, a folder of static files that works under any path.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { EsbuildPlugin } from "esbuild-loader";
import HtmlPlugin from "html-webpack-plugin";
import CssPlugin from "mini-css-extract-plugin";
import { InjectManifest } from "workbox-webpack-plugin";

const root = fileURLToPath(new URL(".", import.meta.url));

/** @type {import("webpack").Configuration} */
export default {
  mode: "production",
  context: root,
  entry: { page: "./www/main.tsx" },
  output: {
    path: resolve(root, "site"),
    filename: "[name].[contenthash:8].js",
    assetModuleFilename: "[name][ext]",
    publicPath: "auto",
    clean: true,
  },
  resolve: {
    extensions: [".ts", ".tsx", ".js"],
    // The package's `exports` hide its data folder.
    alias: { "vega-datasets/data": resolve(root, "node_modules/vega-datasets/data") },
  },
  module: {
    rules: [
      {
        test: /\.tsx?$/,
        loader: "esbuild-loader",
        options: { target: "es2022", tsconfig: resolve(root, "www/tsconfig.json") },
      },
      { test: /\.css$/, sideEffects: true, use: [CssPlugin.loader, "css-loader"] },
      { include: resolve(root, "www/assets"), sideEffects: true, type: "asset/resource" },
    ],
  },
  plugins: [
    new HtmlPlugin({ template: "www/index.html" }),
    new CssPlugin({ filename: "[name].[contenthash:8].css" }),
    new InjectManifest({
      swSrc: "./www/offline/worker/service-worker.ts",
      swDest: "service-worker.js",
      maximumFileSizeToCacheInBytes: Number.MAX_SAFE_INTEGER,
    }),
  ],
  optimization: { minimizer: [new EsbuildPlugin({ target: "es2022", css: true })] },
  // The large chunks are the wasm builds, whose size the package's build reports.
  performance: false,
  stats: "errors-warnings",
};
