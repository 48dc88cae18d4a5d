// biome-ignore lint/suspicious/noExplicitAny: request bodies are the hosts' own, and tests read them loosely
export type Json = any;

export interface Message {
  role: "user" | "assistant" | "tool";
  text: string;
}

/** What a request holds, whichever API it was sent to. */
export interface Prompt {
  system: string;
  messages: Message[];
  /** Names as the host offers them; a tool in a namespace is `namespace.name`. */
  tools: string[];
}

export interface Answer {
  id: string;
  /** The text, in the pieces that it is streamed in. */
  pieces: string[];
  call?: { name: string; input: object };
  inputTokens: number;
}

/** One model API. A piece of text is sent in an event that has `paced` set, so that it can be slowed. */
export interface Wire {
  serves(path: string): boolean;
  read(body: Json): Prompt;
  stream(answer: Answer): { name?: string; data: object; paced?: boolean }[];
  whole(answer: Answer): object;
}

export function textOf(content: Json): string {
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  return typeof content === "string" ? content : (content?.text ?? "");
}
