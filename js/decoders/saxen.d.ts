// The part of saxen that is used here. It brings no types of its own.

declare module "saxen" {
  type Decode = (escaped: string) => string;

  export class Parser {
    on(
      event: "openTag",
      hear: (name: string, attributes: () => Record<string, string>, decode: Decode) => void,
    ): void;
    on(event: "closeTag" | "cdata", hear: (text: string) => void): void;
    on(event: "text", hear: (text: string, decode: Decode) => void): void;
    write(xml: string): void;
    end(): void;
  }
}
