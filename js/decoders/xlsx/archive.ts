// The XML parts of a workbook, which is a ZIP archive.

import {
  configure,
  type FileEntry,
  Reader,
  ZipReader,
} from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Parser } from "saxen";
import { invalidFile } from "../../errors.js";
import type { PackedFile } from "../serve.js";

configure({ useWebWorkers: false });

/** What to do with the elements of a part. Names come without their prefixes. */
export interface Visitor {
  open?(name: string, attributes: () => Record<string, string | undefined>): void;
  /** `text` is what the element holds, if it holds no other element. */
  close?(name: string, text: string): void;
  /** Whether the rest of the part is not needed. */
  isDone?(): boolean;
}

const local = (name: string) => name.slice(name.indexOf(":") + 1);

const DONE = new Error("done");

/** Reads ranges of the file for zip.js. */
class RangeReader extends Reader<PackedFile> {
  constructor(private readonly file: PackedFile) {
    super(file);
    this.size = file.size;
  }

  override readUint8Array(start: number, length: number) {
    return this.file.read(start, Math.min(start + length, this.size));
  }
}

export class Archive {
  private constructor(private readonly entries: Map<string, FileEntry>) {}

  static async open(file: PackedFile): Promise<Archive> {
    const all = await new ZipReader(new RangeReader(file)).getEntries();
    const parts = all.filter((entry): entry is FileEntry => !entry.directory);
    // zip.js refuses a part that is larger than it says.
    const xml = parts.filter(({ filename }) => /\.(xml|rels)$/i.test(filename));
    file.checkExpansion(
      "bytes",
      xml.reduce((sum, part) => sum + part.uncompressedSize, 0),
    );
    const pathOf = ({ filename }: FileEntry) => filename.replaceAll("\\", "/").toLowerCase();
    return new Archive(new Map(xml.map((entry) => [pathOf(entry), entry])));
  }

  has(path: string): boolean {
    return this.entries.has(path.toLowerCase());
  }

  async visit(path: string, visitor: Visitor): Promise<void> {
    const entry = this.entries.get(path.toLowerCase());
    if (!entry) throw new Error(`it lacks ${path}`);
    if (entry.encrypted)
      throw invalidFile("The workbook is encrypted. Save it without a password.");
    const [parser, decoder] = [parserFor(visitor), new TextDecoder("utf-8", { fatal: true })];
    // In browsers, what the stream throws comes back as another error.
    let interruption: unknown;
    const write = (bytes: Uint8Array) => {
      try {
        parser.write(decoder.decode(bytes, { stream: true }));
        if (visitor.isDone?.()) throw DONE;
      } catch (thrown) {
        interruption = thrown;
        throw thrown;
      }
    };
    try {
      await entry.getData(new WritableStream({ write }), { checkSignature: true });
      parser.end();
    } catch (thrown) {
      if (interruption !== DONE) throw interruption ?? thrown;
    }
  }

  /** The parts that a part refers to: their ids, the last words of their types, and their paths. */
  async relations(path: string) {
    const found: { id?: string | undefined; type?: string | undefined; path: string }[] = [];
    const list = path.replace(/[^/]*$/, "_rels/$&.rels");
    if (!this.has(list)) return found;
    await this.visit(list, {
      open(name, attributes) {
        const { Id: id, Type: type, Target: target } = attributes();
        if (name !== "Relationship" || !target) return;
        const { pathname } = new URL(target, `file:///${path}`);
        found.push({
          id,
          type: type?.split("/").pop(),
          path: decodeURIComponent(pathname.slice(1)),
        });
      },
    });
    return found;
  }
}

function parserFor(visitor: Visitor): Parser {
  const parser = new Parser();
  let text = "";
  parser.on("openTag", (name, attributes, decode) => {
    text = "";
    visitor.open?.(local(name), () => {
      const decoded: Record<string, string> = {};
      for (const [key, value] of Object.entries(attributes())) decoded[local(key)] = decode(value);
      return decoded;
    });
  });
  parser.on("text", (more, decode) => {
    text += decode(more);
  });
  parser.on("cdata", (more) => {
    text += more;
  });
  parser.on("closeTag", (name) => visitor.close?.(local(name), text));
  return parser;
}
