import * as z from "zod";
import type { ToolResult, ToolSpec } from "../../core/agent.ts";
import { causedBy } from "../../core/caller.ts";
import type { Locality } from "../../core/clock.ts";
import type { Conversation } from "../../core/conversation.ts";
import { Refusal, unknownWord } from "../../core/errors.ts";
import type { Tool } from "../../core/feature.ts";
import type { Awaitable } from "../../core/rule.ts";
import { validate } from "../../core/validation.ts";
import type { Base } from "../base.ts";
import { EngineContext } from "../checks/context.ts";
import { runInContext } from "../checks/perform.ts";
import { contained } from "../faults.ts";
import { book } from "./reports.ts";

const ONLY_FOR_VALIDATION = [
  "additionalProperties",
  "minLength",
  "maxLength",
  "minimum",
  "maximum",
  "minItems",
  "maxItems",
];

/** The tools that features give to agents. */
export class Tools {
  readonly #base: Base;
  readonly #tools: Map<string, Tool & { feature: string }>;

  constructor(base: Base) {
    this.#base = base;
    this.#tools = new Map(
      base.features.flatMap(({ name: feature, tools = [] }) => tools.map((tool) => [tool.name, { ...tool, feature }])),
    );
  }

  /** Every token of a schema is paid for in every request, so what only validation needs is left out. */
  list(): ToolSpec[] {
    const context = new EngineContext(this.#base, {});
    const offered = [...this.#tools.values()].filter(
      ({ name, feature, offered }) =>
        !offered || contained(this.#base, feature, `its tool ${name}`, () => offered(context)),
    );
    return offered.map(({ name, description, input }) => {
      const { $schema, ...inputSchema } = z.toJSONSchema(input, {
        io: "input",
        override: ({ jsonSchema }) => {
          for (const keyword of ONLY_FOR_VALIDATION) delete jsonSchema[keyword];
        },
      });
      return { name, description, inputSchema };
    });
  }

  /** A refusal comes back as an error result, in words that the model can act on. */
  async call(id: string, name: string, input: unknown, locality: Locality = {}): Promise<ToolResult> {
    try {
      const result = await this.#run(id, name, input, locality);
      return typeof result === "string" ? { text: result, isError: false } : result;
    } catch (error) {
      if (error instanceof Refusal) return { text: error.message, isError: true };
      throw error;
    }
  }

  async #run(id: string, name: string, given: unknown, locality: Locality): Promise<string | ToolResult> {
    const tool = this.#tools.get(name);
    if (!tool) throw new Refusal(unknownWord("tool", name, [...this.#tools.keys()]));
    const conversation = this.#base.store.conversations.get(id);
    if (!conversation) throw new Refusal("Tactful does not know this conversation. Carry on without this tool.");
    const input = validate(tool.input, given ?? {});
    const parent = causedBy({ is: "agent", conversation }, conversation.project);
    const run = (context: EngineContext): Awaitable<string | ToolResult> =>
      tool.run(context as EngineContext & { conversation: Conversation }, input, locality);
    const result = await runInContext(this.#base, parent, run, tool.feature);
    if (tool.asksPerson?.(input)) await this.#base.writeDurably(() => book(this.#base, id, { type: "asked" }));
    return result;
  }
}
